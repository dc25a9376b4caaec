defmodule Dlrand.Nx.Gradient do
  @moduledoc false
  # Draws, with the gradient of the ops that transform a tensor `x`. No other parameter has one.

  import Nx.Defn.Kernel, only: [custom_grad: 3]

  alias Dlrand.{Argument, Op}
  alias Dlrand.Nx.Call

  @spec draw(atom, Nx.Tensor.t(), keyword, Call.mode()) :: Call.result()
  def draw(op, key, opts, mode) do
    op in Dlrand.ops() || Argument.refuse!(:op, "one of Dlrand.ops()", op)
    Keyword.keyword?(opts) || Argument.refuse!("options", "a keyword list", opts)

    if Op.subject(Op.fetch!(op)) == :x,
      do: transform(op, key, opts, mode),
      else: Call.run(op, key, opts, mode)
  end

  defp transform(op, key, opts, mode) do
    Call.generator!(key)
    x = Nx.to_tensor(opts[:x] || raise(ArgumentError, "#{op} needs the option :x"))
    # An independent shuffle needs a copy for each key.
    whole = if opts[:independent], do: List.last(Nx.broadcast_vectors([key, x])), else: x

    Call.update(Call.run(op, key, Keyword.put(opts, :x, whole), mode), fn value ->
      value =
        if !opts[:names] and value.shape == x.shape, do: Nx.rename(value, x.names), else: value

      cond do
        not Call.traced?(value) -> value
        op == :shuffle -> custom_grad(value, [x], &refuse_gradient/1)
        true -> with_gradient_of(value, Nx.multiply(slope(op, key, opts, mode, value), x))
      end
    end)
  end

  # The stand-in is evaluated only as far as a gradient needs it, so no mask is stored.
  defp with_gradient_of(value, stand_in) do
    value
    |> Nx.devectorize()
    |> custom_grad([Nx.devectorize(stand_in)], &[&1])
    |> Nx.vectorize(value.vectorized_axes)
  end

  defp slope(:dropout, key, opts, mode, value) do
    replay = Keyword.merge(opts, x: ones(value), replay: true)
    with {slope, _next_key} <- Call.run(:dropout, key, replay, mode), do: slope
  end

  defp slope(_noise_or_rounding, _key, _opts, _mode, value),
    do: ones(value)

  defp ones(like), do: Nx.fill(like, 1, type: like.type)

  @spec refuse_gradient(Nx.Tensor.t()) :: no_return
  defp refuse_gradient(_gradient),
    do: raise(ArgumentError, "the op :shuffle has no gradient; use Dlrand.Nx.shuffle/3")
end
