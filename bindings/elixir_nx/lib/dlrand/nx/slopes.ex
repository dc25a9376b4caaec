defmodule Dlrand.Nx.Slopes do
  @moduledoc false
  # The derivatives of the samplers by their real parameters, as in Python's _slopes.py. A slope is
  # worked out from the same draw made again, so no value or mask is kept for it.

  import Nx.Defn

  alias Dlrand.Op
  alias Dlrand.Nx.Implicit

  @enforce_keys [:op, :opts, :shape, :type, :param, :redraw]
  defstruct @enforce_keys

  @typedoc """
  A draw, with its result's shape and type. `param` gives a parameter, and `redraw` repeats the draw
  as another op or with other parameters. Both give float32 or float64, devectorized and broadcast
  to the result.
  """
  @type t :: %__MODULE__{
          op: atom,
          opts: keyword,
          shape: tuple,
          type: Nx.Type.t(),
          param: (atom -> Nx.Tensor.t()),
          redraw: (atom, keyword -> Nx.Tensor.t())
        }

  @shifted [:normal, :gumbel, :laplace, :logistic, :cauchy]

  @spec has?(atom, atom) :: boolean
  def has?(:shuffle, _name), do: false
  def has?(:dropout, name), do: name == :x
  def has?(op, _name), do: Op.fetch!(op).dtype in [:float32, :bfloat16]

  @doc "From the result's gradient to that of the parameter, as `param` broadcasts it."
  @spec pull(t, atom, Nx.Tensor.t()) :: Nx.Tensor.t()
  def pull(%{op: :dirichlet} = draw, :alpha, gradient),
    do: on_simplex(gradient, value(draw), draw.param.(:alpha))

  def pull(%{op: :multivariate_normal} = draw, :cholesky, gradient) do
    size = Dlrand.Shape.last(draw.shape)
    standard = [mean: Nx.broadcast(0.0, {size}), cholesky: Nx.eye(size, type: :f32)]
    by_factor(gradient, draw.redraw.(draw.op, standard))
  end

  def pull(draw, name, gradient), do: Nx.multiply(gradient, slope(draw.op, name, draw))

  defp slope(op, name, draw) when op in @shifted and name in [:std, :scale],
    do: draw.redraw.(op, [])

  defp slope(:uniform, :low, draw), do: Nx.subtract(1, draw.redraw.(:uniform, []))
  defp slope(:uniform, :high, draw), do: draw.redraw.(:uniform, [])
  defp slope(:exponential, :scale, draw), do: draw.redraw.(:exponential, [])
  defp slope(:gamma, :scale, draw), do: standard_gamma(draw)
  defp slope(:lognormal, :mean, draw), do: value(draw)
  defp slope(:add_noise, :std, draw), do: draw.redraw.(:normal, [])
  defp slope(:beta, :a, draw), do: beta(value(draw), draw.param.(:a), draw.param.(:b), 1)
  defp slope(:beta, :b, draw), do: beta(value(draw), draw.param.(:b), draw.param.(:a), -1)
  defp slope(:loggamma, :alpha, draw), do: Implicit.log_gamma(value(draw), draw.param.(:alpha))
  defp slope(:student_t, :df, draw), do: Implicit.student_t(value(draw), draw.param.(:df))

  defp slope(:lognormal, :std, draw),
    do: Nx.multiply(value(draw), Nx.log(draw.redraw.(:lognormal, [])))

  defp slope(:gamma, :alpha, draw),
    do: Nx.multiply(draw.param.(:scale), gamma(standard_gamma(draw), draw.param.(:alpha)))

  defp slope(:chisquare, :df, draw),
    do: gamma(Nx.divide(value(draw), 2), Nx.divide(draw.param.(:df), 2))

  defp slope(:truncated_normal, name, draw) do
    names = [:low, :high, :mean, :std]
    [low, high, mean, std] = Enum.map(names, draw.param)
    elem(truncated(value(draw), low, high, mean, std), Enum.find_index(names, &(&1 == name)))
  end

  defp slope(:dropout, :x, draw) do
    ones = Nx.broadcast(Nx.tensor(1, type: draw.type), draw.shape)
    draw.redraw.(:dropout, [x: ones] ++ Keyword.take(draw.opts, [:p]))
  end

  defp slope(_op, name, draw) when name in [:mean, :loc, :x],
    do: Nx.fill(draw.param.(name), 1, type: draw.param.(name).type)

  defp value(draw) do
    names = Enum.map(Op.fetch!(draw.op).params, & &1.name)
    draw.redraw.(draw.op, Keyword.take(draw.opts, names))
  end

  defp standard_gamma(draw), do: draw.redraw.(:gamma, Keyword.take(draw.opts, [:alpha]))

  defnp gamma(standard, alpha) do
    standard * Implicit.log_gamma(Implicit.safe_log(standard), alpha)
  end

  defnp beta(x, own, other, sign) do
    logit = Implicit.safe_log(x) - Implicit.safe_log(1 - x)
    sign * x * (1 - x) * Implicit.logit_beta(sign * logit, own, other)
  end

  defnp truncated(x, low, high, mean, std) do
    z = Implicit.clip((x - mean) / std, -1.0e18, 1.0e18)
    # No density is left at that distance, so it stands for infinity.
    far = (2 * Nx.abs(z) + 40) * std
    below = min(x - low, far) / std
    above = min(high - x, far) / std
    {by_low, by_high} = Implicit.truncation(z, below, above)
    by_mean = 1 - by_low - by_high
    {by_low, by_high, by_mean, z * by_mean + below * by_low - above * by_high}
  end

  # Each share moves by its own beta law, and the others give way in proportion. See Jankowiak and
  # Obermeyer, Pathwise derivatives beyond the reparameterization trick, 2018.
  defnp on_simplex(gradient, shares, alpha) do
    rest = others(shares, shares)
    logit = Implicit.safe_log(shares) - Implicit.safe_log(rest)
    lead = gradient * rest - others(gradient * shares, shares)
    lead * Implicit.logit_beta(logit, alpha, others(alpha, alpha)) * shares
  end

  # The sum of the others on the last axis. It is summed afresh for the one that outweighs them, or
  # would cancel.
  defnp others(values, weights) do
    outweighs = Nx.broadcast(weights > 0.75 * total(weights), values)
    Nx.select(outweighs, total(Nx.select(outweighs, 0, values)), total(values) - values)
  end

  defnp(total(values), do: Nx.sum(values, axes: [-1], keep_axes: true))

  defnp by_factor(gradient, normals) do
    Nx.tril(Nx.new_axis(gradient + 0 * normals, -1) * Nx.new_axis(normals, -2))
  end
end
