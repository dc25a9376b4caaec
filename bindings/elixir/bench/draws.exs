# Speed beside Erlang's :rand, the longest draw on a normal scheduler, and timers during a large one.
#
#     mix run bench/draws.exs

defmodule Bench do
  @rounds 15

  def beside_rand(key) do
    IO.puts("Beside :rand, writing float32 binaries: the median of #{@rounds} alternating rounds")

    for {op, next} <- [uniform: &:rand.uniform_s/1, normal: &:rand.normal_s/1],
        size <- [1, 100_000] do
      repeats = if size == 1, do: 2000, else: 3
      state = :rand.seed_s(:exsss, 42)

      rounds =
        for _ <- 1..@rounds do
          ours = time(repeats, fn -> Dlrand.draw(op, key, shape: {size}) end)
          {ours, time(repeats, fn -> fill(<<>>, size, state, next) end) / ours}
        end

      {times, ratios} = Enum.unzip(rounds)

      IO.puts(
        "  #{op} of #{size}: #{Float.round(median(times), 1)} us, #{Float.round(median(ratios), 2)}x :rand"
      )
    end
  end

  def longest_small_draw(key) do
    rows = Dlrand.uniform(key, {64, 8})

    draws = [
      normal: &[shape: {&1}, dtype: :float64],
      randint: &[shape: {&1}, high: 2 ** 62 + 1, dtype: :int64],
      beta: &[shape: {&1}, a: 0.1, b: 0.1, dtype: :float64],
      truncated_normal: &[shape: {&1}, low: 5, high: 6, dtype: :float64],
      binomial: &[shape: {&1}, n: 19, p: 0.5],
      permutation: &[shape: {&1}, n: 2 ** 40 + 1],
      categorical: &[shape: {&1, 64}, logits: rows]
    ]

    {longest, op} =
      Enum.max(
        for {op, options} <- draws do
          opts = options.(largest_small(op, options))
          {median(for _ <- 1..@rounds, do: time(5, fn -> Dlrand.draw(op, key, opts) end)), op}
        end
      )

    IO.puts(
      "The longest of #{length(draws)} draws at a normal scheduler's limit: #{op}, #{round(longest)} us"
    )
  end

  def timers(key) do
    IO.puts("How long a 1 ms timer takes to fire, in another process")
    report("idle", fn -> Process.sleep(1500) end)
    report("during 1 GB normal draws", fn -> Enum.each(1..5, fn _ -> large_draw(key) end) end)
  end

  defp large_draw(key) do
    Dlrand.normal(key, {250_000_000})
    :erlang.garbage_collect()
  end

  defp report(name, work) do
    task = Task.async(work)

    waits =
      Stream.repeatedly(fn -> time(1, fn -> Process.sleep(1) end) end)
      |> Stream.take_while(fn _ -> Task.yield(task, 0) == nil end)
      |> Enum.sort()

    [half, most, all] =
      for share <- [0.5, 0.99, 1],
          do: Float.round(Enum.at(waits, floor(share * (length(waits) - 1))) / 1000, 1)

    IO.puts(
      "  #{name}: median #{half} ms, 99% #{most} ms, longest #{all} ms, of #{length(waits)}"
    )
  end

  defp largest_small(name, options) do
    op = Dlrand.Op.fetch!(name)

    Enum.find(16_384..1//-1, fn size ->
      opts = options.(size)

      Dlrand.Cost.small?(
        Dlrand.Cost.estimate(op, :philox, {}, opts[:shape], Dlrand.Params.read!(op, opts))
      )
    end)
  end

  defp fill(data, 0, _state, _next), do: data

  defp fill(data, count, state, next) do
    {value, state} = next.(state)
    fill(<<data::binary, value::native-float-32>>, count - 1, state, next)
  end

  defp time(repeats, call),
    do: elem(:timer.tc(fn -> Enum.each(1..repeats, fn _ -> call.() end) end), 0) / repeats

  defp median(values), do: values |> Enum.sort() |> Enum.at(div(length(values), 2))
end

key = Dlrand.key(42)
Bench.beside_rand(key)
Bench.longest_small_draw(key)
Bench.timers(key)
