defmodule Dlrand.OpDocs do
  @moduledoc false
  # The documentation of each op's function. Its parameters and defaults come from the op table.

  alias Dlrand.Op

  @flags %{
    inclusive:
      "whether `high` may be drawn, as the full range of a dtype needs. Defaults to `false`.",
    independent:
      "whether each line has an order of its own. Only the nx generator offers it. Defaults to `false`."
  }

  @doc "What the op draws, and a list of its own options, in which the dtype's has that name."
  @spec describe(Op.t(), :dtype | :type) :: String.t()
  def describe(%Op{} = op, dtype_option) do
    params =
      for param <- op.params,
          param.name != Op.subject(op),
          do: {param.name, "#{forms(param)}. #{default(param, op)}"}

    items =
      params ++
        Enum.map(op.flags, &{&1, @flags[&1]}) ++
        [{dtype_option, "defaults to #{dtype(op, dtype_option)}."}]

    """
    #{summary(op.name)}
    ## Options

    #{Enum.map_join(items, "\n", fn {name, text} -> "  * `#{inspect(name)}` - #{text}" end)}
    """
  end

  # BEGIN GENERATED summaries
  defp summary(:bits) do
    """
    Random integers over the dtype's whole range.
    """
  end

  defp summary(:uniform) do
    """
    Floats from `low` up to, but never at, `high`.
    """
  end

  defp summary(:normal) do
    """
    Normal floats.
    """
  end

  defp summary(:randint) do
    """
    Unbiased integers from `low` up to, but not including, `high`.
    """
  end

  defp summary(:bernoulli) do
    """
    True, or 1 in a numeric dtype, with probability `p`.
    """
  end

  defp summary(:truncated_normal) do
    """
    Normal floats from `low` to `high`, which are in the output's units and may be infinite. If
    you leave a bound at its default of -2 or 2, `mean` must not lie beyond it.
    """
  end

  defp summary(:exponential) do
    """
    Exponential floats with the mean `scale`.
    """
  end

  defp summary(:gumbel) do
    """
    Gumbel floats, always finite.
    """
  end

  defp summary(:laplace) do
    """
    Laplace floats.
    """
  end

  defp summary(:logistic) do
    """
    Logistic floats.
    """
  end

  defp summary(:cauchy) do
    """
    Cauchy floats.
    """
  end

  defp summary(:lognormal) do
    """
    Floats whose logarithm is normal, with that `mean` and `std`.
    """
  end

  defp summary(:gamma) do
    """
    Gamma floats with the shape parameter `alpha`.
    """
  end

  defp summary(:loggamma) do
    """
    The logarithm of a gamma float, which does not underflow for a tiny `alpha`.
    """
  end

  defp summary(:beta) do
    """
    Beta floats, strictly between 0 and 1 if `a` and `b` are above 0.
    """
  end

  defp summary(:chisquare) do
    """
    Chi-square floats with `df` degrees of freedom.
    """
  end

  defp summary(:student_t) do
    """
    Student's t floats with `df` degrees of freedom.
    """
  end

  defp summary(:rademacher) do
    """
    -1 or 1, evenly.
    """
  end

  defp summary(:geometric) do
    """
    The number of trials up to the first success, from 1.
    """
  end

  defp summary(:poisson) do
    """
    Poisson counts.
    """
  end

  defp summary(:binomial) do
    """
    The number of successes in `n` trials.
    """
  end

  defp summary(:dirichlet) do
    """
    Shares that add up to 1. The last axis of `alpha`, and of the output, has the components.
    """
  end

  defp summary(:multivariate_normal) do
    """
    Normal vectors on the last axis, from the lower Cholesky factor of their covariance.
    """
  end

  defp summary(:multinomial) do
    """
    How `n` trials fall into classes, whose weights `p` are on the last axis.
    """
  end

  defp summary(:categorical) do
    """
    A class for each row of `logits`, whose last axis has the classes. A row with a NaN or +inf,
    or with only -inf, is refused; with checks off it gives -1.
    """
  end

  defp summary(:choice) do
    """
    Indices below `n`: evenly, or by the weights on the last axis of `p`.
    """
  end

  defp summary(:permutation) do
    """
    An order of the integers below `n`. With philox, any slice of it costs only its own length.
    """
  end

  defp summary(:shuffle) do
    """
    A copy of `x` in `permutation`'s order along `axis`.
    """
  end

  defp summary(:dropout) do
    """
    0 with probability `p`, and otherwise x / (1 - p). No mask is stored: the same call on the
    gradient is its backward pass.
    """
  end

  defp summary(:add_noise) do
    """
    Adds to `x` the values that `normal` gives, in one pass.
    """
  end

  defp summary(:stochastic_round) do
    """
    Rounds float32 up or down without bias, to bfloat16 or float16.
    """
  end

  defp summary(:weibull) do
    """
    Weibull floats with the shape parameter `alpha`.
    """
  end

  # END GENERATED

  defp forms(%{name: :replace}), do: "a boolean"
  defp forms(%{tensor: false}), do: "an integer"
  defp forms(%{event_rank: 1}), do: "a tensor whose last axis has the classes"
  defp forms(%{event_rank: 2}), do: "a tensor whose last two axes are a square matrix"
  defp forms(%{class: :integer}), do: "an integer or a tensor"
  defp forms(%{class: :real}), do: "a number or a tensor"

  defp default(%{default: nil}, %Op{name: :choice}), do: "Give `:n`, `:p` or both."
  defp default(%{default: nil}, _op), do: "Required."
  defp default(%{default: value}, _op), do: "Defaults to `#{value}`."

  defp dtype(%Op{params: [%{dtype: :output} | _]}, _option), do: "that of `x`"
  defp dtype(%Op{dtype: dtype}, :dtype), do: "`#{inspect(dtype)}`"
  defp dtype(%Op{dtype: :bool}, :type), do: "uint8"
  defp dtype(%Op{dtype: dtype}, :type), do: "#{dtype}"
end
