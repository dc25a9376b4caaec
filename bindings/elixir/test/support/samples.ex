defmodule Dlrand.Test.Samples do
  @moduledoc false
  # A valid request for each op.

  @doc """
  Options for `Dlrand.draw/3` that give an output with that many samples. Some generators take only a
  parameter's default, so for any but philox those that have one are left out.
  """
  def options(op, count, generator \\ :philox) do
    %{event_rank: rank, params: params} = Dlrand.Op.fetch!(op)
    left_out = for param <- params, param.default != nil, generator != :philox, do: param.name

    [shape: List.to_tuple([count | List.duplicate(6, rank)])]
    |> Keyword.merge(Keyword.drop(example(op), left_out))
    |> Keyword.merge(sized(op, count))
  end

  defp sized(op, count) do
    case Dlrand.Op.subject(Dlrand.Op.fetch!(op)) do
      :n -> [n: count]
      :x -> [x: Dlrand.normal(Dlrand.key(0), {count}, replay: true)]
      nil -> []
    end
  end

  # BEGIN GENERATED examples
  def example(:bits) do
    []
  end

  def example(:uniform) do
    [low: -3.3, high: 7.1]
  end

  def example(:normal) do
    [mean: 0.1, std: 0.02]
  end

  def example(:randint) do
    [low: 3, high: 100]
  end

  def example(:bernoulli) do
    [p: 0.4]
  end

  def example(:truncated_normal) do
    [low: 0.4, high: 7.1, mean: 0, std: 1]
  end

  def example(:exponential) do
    [scale: 7.1]
  end

  def example(:gumbel) do
    [loc: 0.4, scale: 7.1]
  end

  def example(:laplace) do
    [loc: 0.4, scale: 7.1]
  end

  def example(:logistic) do
    [loc: 0.4, scale: 7.1]
  end

  def example(:cauchy) do
    [loc: 0.4, scale: 7.1]
  end

  def example(:lognormal) do
    [mean: 7.1, std: 0.4]
  end

  def example(:gamma) do
    [alpha: 7.1, scale: 0.4]
  end

  def example(:loggamma) do
    [alpha: 0.4]
  end

  def example(:beta) do
    [a: 0.4, b: 7.1]
  end

  def example(:chisquare) do
    [df: 0.4]
  end

  def example(:student_t) do
    [df: 7.1]
  end

  def example(:rademacher) do
    []
  end

  def example(:geometric) do
    [p: 0.4]
  end

  def example(:poisson) do
    [rate: 7.1]
  end

  def example(:binomial) do
    [n: 100, p: 0.4]
  end

  def example(:dirichlet) do
    [alpha: [1, 2, 3, 4, 5, 6]]
  end

  def example(:multivariate_normal) do
    [
      mean: [1, 2, 3, 4, 5, 6],
      cholesky: [
        [1, 0, 0, 0, 0, 0],
        [2, 4, 0, 0, 0, 0],
        [3, 6, 9, 0, 0, 0],
        [4, 8, 12, 16, 0, 0],
        [5, 10, 15, 20, 25, 0],
        [6, 12, 18, 24, 30, 36]
      ]
    ]
  end

  def example(:multinomial) do
    [n: 20, p: [1, 2, 3, 4, 5, 6]]
  end

  def example(:categorical) do
    [logits: [1, 2, 3, 4, 5, 6], temperature: 2]
  end

  def example(:choice) do
    [n: 6, p: [1, 2, 3, 4, 5, 6]]
  end

  def example(:permutation) do
    [n: 100]
  end

  def example(:shuffle) do
    []
  end

  def example(:dropout) do
    [p: 0.4]
  end

  def example(:add_noise) do
    [std: 0.4]
  end

  def example(:stochastic_round) do
    []
  end

  def example(:weibull) do
    [alpha: 1.5, scale: 2]
  end

  # END GENERATED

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
      [dtype: dtype, check: op != :cauchy] ++ typed(options(op, count, generator), op, dtype)
    )
  rescue
    ArgumentError -> false
  end

  defp typed(opts, op, dtype) when op in [:shuffle, :dropout, :add_noise],
    do: Keyword.put(opts, :x, Dlrand.bernoulli(Dlrand.key(0), opts[:shape], dtype: dtype))

  defp typed(opts, _op, _dtype), do: opts
end
