defmodule Dlrand.Test.NextKey do
  @moduledoc false
  # Dlrand.NextKey for a Dlrand.Key, as dlrand_nx has it for a tensor.

  alias Dlrand.Key

  def draw(op, key, opts),
    do: Dlrand.NextKey.draw(op, key.generator, key, opts, &halves/2, &Dlrand.draw(op, &1, opts))

  defp halves(key, opts) do
    if Key.shape(key) == {} do
      key |> Dlrand.split(2, opts) |> Enum.to_list() |> List.to_tuple()
    else
      {first, second} = key |> Enum.map(&halves(&1, opts)) |> Enum.unzip()
      {Key.stack(first), Key.stack(second)}
    end
  end
end
