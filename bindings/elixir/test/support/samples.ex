defmodule Dlrand.Test.Samples do
  @moduledoc false
  # A valid request for each op.

  @classes 5

  @doc "Options for `Dlrand.draw/3` that give an output with that many samples."
  def options(op, count) do
    events = if op in [:dirichlet, :multivariate_normal, :multinomial], do: [@classes], else: []
    [shape: List.to_tuple([count | events])] ++ params(op, count)
  end

  defp params(:randint, _), do: [high: 100]
  defp params(op, _) when op in [:gamma, :loggamma], do: [alpha: 0.7]
  defp params(:beta, _), do: [a: 2, b: 0.5]
  defp params(op, _) when op in [:chisquare, :student_t], do: [df: 3]
  defp params(:geometric, _), do: [p: 0.2]
  defp params(:binomial, _), do: [n: 100, p: 0.3]
  defp params(:dirichlet, _), do: [alpha: row()]

  defp params(:multivariate_normal, _),
    do: [
      mean: row(),
      cholesky:
        for(i <- 1..@classes, do: for(j <- 1..@classes, do: if(j > i, do: 0, else: j / 2)))
    ]

  defp params(:multinomial, _), do: [n: 20, p: row()]
  defp params(:categorical, _), do: [logits: row()]
  defp params(:choice, _), do: [p: row()]
  defp params(:permutation, count), do: [n: count]

  defp params(op, count) when op in [:shuffle, :dropout, :add_noise, :stochastic_round],
    do: [x: Dlrand.normal(Dlrand.key(0), {count}, replay: true)]

  defp params(_op, _), do: []

  defp row, do: Enum.map(1..@classes, &(&1 / 2))

  @doc "Draws each op in each dtype that it has. Returns how many draws there were."
  def draw_everything(generator, count) do
    Enum.count(
      for op <- Dlrand.ops(),
          {dtype, _} <- Dlrand.Native.dtype_table(),
          offers?(op, generator, dtype, count),
          do: op
    )
  end

  # Too much of the Cauchy law lies beyond float16 for the check.
  defp offers?(op, generator, dtype, count) do
    Dlrand.draw(
      op,
      Dlrand.Rng.new(1, generator: generator),
      [dtype: dtype, check: op != :cauchy] ++ typed(options(op, count), op, dtype)
    )
  rescue
    ArgumentError -> false
  end

  defp typed(opts, op, dtype) when op in [:shuffle, :dropout, :add_noise],
    do: Keyword.put(opts, :x, Dlrand.bernoulli(Dlrand.key(0), opts[:shape], dtype: dtype))

  defp typed(opts, _op, _dtype), do: opts
end
