# Dlrand.Nx beside Nx.Random, on Nx's default backend and compiler. Each round times both in turn.
#
#     mix run bench/nx_random.exs

defmodule Bench do
  @opts [shape: {100_000}, type: :f32]
  @rounds 5

  def run do
    key = Nx.Random.key(42)
    philox = Dlrand.Nx.key(42, generator: :philox)
    jit = &Nx.Defn.jit/1
    IO.puts("100,000 float32 values: the medians of #{@rounds} rounds, and the ratio's range")

    for {name, call} <- [
          {"uniform", & &1.uniform(&2, @opts)},
          {"normal", & &1.normal(&2, @opts)},
          {"normal, std 0.02", & &1.normal(&2, 0.0, 0.02, @opts)},
          {"uniform in jit", fn random, key -> jit.(&random.uniform(&1, @opts)).(key) end},
          {"normal in jit", fn random, key -> jit.(&random.normal(&1, @opts)).(key) end},
          {"normal in jit, std an input",
           fn random, key -> jit.(&random.normal(&1, 0.0, &2, @opts)).(key, 0.02) end},
          {"normal in jit, std a literal",
           fn random, key -> jit.(&random.normal(&1, 0.0, 0.02, @opts)).(key) end}
        ] do
      [{ours, _}, {theirs, _}] = Enum.map([Dlrand.Nx, Nx.Random], &call.(&1, key))
      same? = Nx.to_number(Nx.all_close(ours, theirs, atol: 0, rtol: 3.0e-7)) == 1
      same? || raise "#{name} differs from Nx.Random's"

      rounds =
        for _ <- 1..@rounds do
          {time(1, fn -> call.(Nx.Random, key) end), time(40, fn -> call.(Dlrand.Nx, key) end),
           time(40, fn -> call.(Dlrand.Nx, philox) end)}
        end

      theirs = round(median(Enum.map(rounds, &elem(&1, 0))) / 1000)

      IO.puts(
        "#{String.pad_trailing(name, 30)}Nx.Random #{theirs} ms, nx key #{ratio(rounds, 1)}, philox key #{ratio(rounds, 2)}"
      )
    end
  end

  # The mean, in a process of its own, so that neither side collects the other's garbage.
  defp time(repeats, call) do
    task = Task.async(fn -> :timer.tc(fn -> Enum.each(1..repeats, fn _ -> call.() end) end) end)
    elem(Task.await(task, :infinity), 0) / repeats
  end

  defp ratio(rounds, place) do
    ratios = Enum.map(rounds, &round(elem(&1, 0) / elem(&1, place)))
    "#{median(ratios)}x (#{Enum.min(ratios)} to #{Enum.max(ratios)})"
  end

  defp median(values), do: values |> Enum.sort() |> Enum.at(div(length(values), 2))
end

Bench.run()
