# Dlrand.Nx beside Nx.Random, both jitted by EXLA. Each round times them in turn.
#
#     mix run bench/exla.exs

defmodule EXLABench do
  import Nx.Defn

  @rounds 15

  defn loop(key, opts) do
    while {total = Nx.broadcast(0.0, {16}), key}, _step <- 1..1000 do
      {values, key} = normal(key, {16}, opts[:random])
      {total + values, key}
    end
  end

  deftransformp(normal(key, shape, random), do: random.normal(key, shape: shape))

  def run do
    keys = Enum.map([:nx, :philox], &Dlrand.Nx.key(42, generator: &1))
    [nx, philox] = Enum.map(keys, &Nx.backend_copy(&1, EXLA.Backend))
    IO.puts("float32 normals under EXLA: the medians of #{@rounds} rounds, and the quartiles")

    for {name, repeats, call} <- [
          {"10^4", 200, & &1.normal(&2, shape: {10_000})},
          {"10^6", 5, & &1.normal(&2, shape: {1_000_000})},
          {"10^6, std 0.02", 5, & &1.normal(&2, 0.0, 0.02, shape: {1_000_000})},
          {"a while of 1,000 x 16", 30, &loop(&2, random: &1)}
        ] do
      contenders =
        for {random, key} <- [{Nx.Random, nx}, {Dlrand.Nx, nx}, {Dlrand.Nx, philox}] do
          compiled = EXLA.compile(&call.(random, &1), [key])
          fn -> key |> compiled.() |> Nx.backend_deallocate() end
        end

      rounds = for _ <- 1..@rounds, do: Enum.map(contenders, &time(repeats, &1))
      theirs = rounds |> Enum.map(&hd/1) |> quantile(2) |> round()
      ratios = "nx key #{ratio(rounds, 1)}, philox key #{ratio(rounds, 2)}"
      IO.puts("#{String.pad_trailing(name, 24)}Nx.Random #{theirs} us, #{ratios}")
    end
  end

  defp time(repeats, call),
    do: elem(:timer.tc(fn -> Enum.each(1..repeats, fn _ -> call.() end) end), 0) / repeats

  defp ratio(rounds, place) do
    ratios = Enum.map(rounds, &Float.round(hd(&1) / Enum.at(&1, place), 2))
    "#{quantile(ratios, 2)}x (#{quantile(ratios, 1)} to #{quantile(ratios, 3)})"
  end

  defp quantile(values, quarters),
    do: values |> Enum.sort() |> Enum.at(div(length(values) * quarters, 4))
end

EXLABench.run()
