defmodule Dlrand.OpDocs do
  @moduledoc false
  # The documentation of each op's function. Its parameters and defaults come from the op table.

  alias Dlrand.Op

  @summaries %{
    bits: "Random bits, in any integer dtype.",
    uniform: "Floats from `low` up to, but not including, `high`.",
    normal: "Normally distributed floats.",
    randint: "Integers from `low` up to, but not including, `high`.",
    bernoulli: "True, or 1 in another dtype, with probability `p`.",
    truncated_normal:
      "Normal values between `low` and `high`, which are in output units and may be infinite. A mean beyond a bound that is left out is refused.",
    exponential: "Exponentially distributed floats, with mean `scale`.",
    gumbel: "Floats from the Gumbel distribution.",
    laplace: "Floats from the Laplace distribution.",
    logistic: "Floats from the logistic distribution.",
    cauchy: "Floats from the Cauchy distribution.",
    lognormal: "Floats whose logarithm is normal, with that `mean` and `std`.",
    gamma: "Floats from the gamma distribution of shape `alpha`.",
    loggamma: "The logarithms of gamma values, which do not underflow for a tiny `alpha`.",
    beta: "Floats from the beta distribution.",
    chisquare: "Floats from the chi-squared distribution with `df` degrees of freedom.",
    student_t: "Floats from Student's t distribution with `df` degrees of freedom.",
    rademacher: "-1 or 1, evenly.",
    geometric: "The number of trials up to the first success, from 1.",
    poisson: "Counts from the Poisson distribution.",
    binomial: "The number of successes in `n` trials.",
    dirichlet: "Shares that add up to 1 along the last axis.",
    multivariate_normal:
      "Normal vectors along the last axis. `cholesky` is the lower factor of their covariance.",
    multinomial: "How `n` trials fall among classes with the weights `p`, along the last axis.",
    categorical:
      "Indices into the last axis of `logits`, by their softmax. A row with a NaN, or with no finite logit, is refused; with `check: false` it gives -1.",
    choice: "Indices below `n`, evenly or by the weights `p`. With weights, `n` may be left out.",
    permutation:
      "The integers below `n` in a random order. With `:shape` and `:offset` it is a window of that order, which for philox costs only its own length.",
    shuffle: "`x` in a random order along an axis.",
    dropout: "Sets a share `p` of `x` to 0, and divides the rest by 1 - `p`.",
    add_noise: "Adds normal noise to `x`.",
    stochastic_round:
      "Rounds float32 `x` to bfloat16 or float16, up or down so that the mean is kept."
  }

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
    #{Map.fetch!(@summaries, op.name)}

    ## Options

    #{Enum.map_join(items, "\n", fn {name, text} -> "  * `#{inspect(name)}` - #{text}" end)}
    """
  end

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
