# Trains a small network with dropout. The whole loop, keys included, is one defn.
#
#     mix run examples/dropout.exs

defmodule DropoutExample do
  import Nx.Defn

  alias Dlrand.Nx, as: Random

  defn train(key, x, y) do
    w1 = Random.normal_split(Random.fold_in(key, "hidden"), 0.0, 0.7, shape: {2, 12})
    w2 = Random.normal_split(Random.fold_in(key, "output"), 0.0, 0.3, shape: {12})
    before = error(Nx.dot(hidden(w1, x), w2), y)

    {{w1, w2}, _} =
      while {{w1, w2}, {key, x, y}}, step <- 1..60 do
        step_key = Random.fold_in(key, step)

        {d1, d2} =
          grad({w1, w2}, fn {w1, w2} ->
            kept = Random.dropout_split(step_key, hidden(w1, x), p: 0.1)
            error(Nx.dot(kept, w2), y)
          end)

        {{w1 - 0.2 * d1, w2 - 0.2 * d2}, {key, x, y}}
      end

    {before, error(Nx.dot(hidden(w1, x), w2), y)}
  end

  defnp(hidden(w1, x), do: Nx.max(Nx.dot(x, w1), 0))
  defnp(error(predicted, y), do: Nx.mean((predicted - y) ** 2))
end

{x, key} = 42 |> Dlrand.Nx.key(generator: :philox) |> Dlrand.Nx.uniform(-1, 1, shape: {32, 2})
y = Nx.abs(Nx.subtract(x[[.., 0]], x[[.., 1]]))

[before, trained] =
  key |> DropoutExample.train(x, y) |> Tuple.to_list() |> Enum.map(&Nx.to_number/1)

trained < before / 10 || raise "the network did not learn: #{before} became #{trained}"
IO.puts("mean squared error: #{Float.round(before, 3)} before, #{Float.round(trained, 3)} after")
