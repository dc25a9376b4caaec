defmodule Dlrand.Nx.Gradient do
  @moduledoc false
  # Draws, with the gradients that their parameters have. Asking for another raises.

  import Nx.Defn.Kernel, only: [custom_grad: 3]

  alias Dlrand.{Argument, NxTensor, Op, Rounding}
  alias Dlrand.Nx.{Call, Slopes}

  @spec draw(atom, Nx.Tensor.t(), keyword, Call.mode()) :: Call.result()
  def draw(op, key, opts, mode) do
    subject = Op.subject(Op.sampler!(op))
    Keyword.keyword?(opts) || Argument.refuse!("options", "a keyword list", opts)
    {key, opts} = Call.received(key, opts)
    opts = if subject == :x, do: with_x(op, key, opts), else: opts
    op = served_by(op, opts)

    # Only the slopes need the key that was drawn from.
    if varying(op, key, opts) == [],
      do: op |> Call.run(key, opts, mode) |> Call.update(&named_like_x(&1, opts)),
      else: Call.in_mode(op, key, opts, mode, &differentiable(op, &1, opts))
  end

  defp served_by(:stochastic_round, opts),
    do: Rounding.op!(opts[:type] && NxTensor.dtype!(Nx.Type.normalize!(opts[:type])), opts).name

  defp served_by(op, _opts), do: op

  defp with_x(op, key, opts) do
    x = Call.tensor(opts[:x] || raise(ArgumentError, "#{op} needs the option :x"))
    # An independent shuffle needs a copy for each key.
    x = if opts[:independent], do: List.last(Nx.broadcast_vectors([key, x])), else: x
    Keyword.put(opts, :x, x)
  end

  defp differentiable(op, key, opts),
    do: op |> Call.run(key, opts, :split) |> named_like_x(opts) |> attach(op, key, opts)

  defp named_like_x(value, opts) do
    like_x? = opts[:x] != nil and !opts[:names] and value.shape == opts[:x].shape
    if like_x?, do: Nx.rename(value, opts[:x].names), else: value
  end

  @doc "Gives the value of an op its gradients, and its refusals of the others."
  @spec attach(Nx.Tensor.t(), atom, Nx.Tensor.t(), keyword) :: Nx.Tensor.t()
  def attach(value, op, key, opts) do
    case varying(op, key, opts) do
      [] -> value
      names -> with_slopes(value, lend(op, key, opts, value), names)
    end
  end

  # As in Nx.Random, an nx key's parameters get no gradient.
  defp varying(op, key, opts) do
    for %{name: name, class: class} <- Op.fetch!(op).params,
        class == :real or name == :x,
        is_struct(opts[name], Nx.Tensor) and Call.traced?(opts[name]),
        name == :x or Call.generator!(key) != :nx,
        do: name
  end

  # Each parameter has a node of its own, whose rule Nx calls only if the gradient needs it. Nx's
  # product broadcasts the parameter, and so sums its gradient. None of that is evaluated otherwise.
  # By its inferred type, custom_grad/3 never returns a tensor.
  @dialyzer {:nowarn_function, with_slopes: 3}
  defp with_slopes(value, draw, names) do
    nodes =
      for name <- names do
        if Slopes.has?(draw.op, name) do
          whole = draw.param.(name)
          custom_grad(whole, [whole], &[Slopes.pull(draw, name, &1)])
        else
          given = Nx.devectorize(draw.opts[name])
          custom_grad(given, [given], &refuse(&1, draw.op, name))
        end
      end

    value
    |> Nx.devectorize()
    |> custom_grad(nodes, &List.duplicate(&1, length(nodes)))
    |> Nx.vectorize(value.vectorized_axes)
  end

  defp lend(op, key, opts, value) do
    type = if value.type == {:f, 64}, do: value.type, else: {:f, 32}
    defaults = for param <- Op.fetch!(op).params, do: {param.name, param.default}

    spread = fn tensor, shape ->
      ones = Nx.broadcast(Nx.tensor(1, type: type, backend: Nx.Defn.Expr), shape)
      [_, ones] = Nx.broadcast_vectors([value, ones])
      [ones, tensor] = Call.align([ones, real(tensor, type)])
      ones |> Nx.multiply(tensor) |> Nx.devectorize(keep_names: false)
    end

    param = fn name ->
      last = if name == :cholesky, do: {elem(value.shape, Nx.rank(value) - 1)}, else: {}
      given = opts[name] || defaults[name]
      # A row has one temperature.
      given = if name == :temperature, do: Nx.new_axis(real(given, type), -1), else: given
      spread.(given, Dlrand.Shape.concat(value.shape, last))
    end

    redraw = fn other, params ->
      # A 16-bit value is a float32 one rounded, from which its slopes are more exact.
      drawn = if other in [:uniform, :dropout], do: value.type, else: type
      kept = Keyword.take(opts, [:global_shape, :offset, :backend, :check, :allow_inexact])
      replay = if Op.fetch!(other).keyless, do: [], else: [replay: true]
      own = [shape: value.shape, type: drawn] ++ replay
      spread.(differentiable(other, key, params ++ own ++ kept), value.shape)
    end

    %Slopes{
      op: op,
      opts: opts,
      shape: value.shape,
      type: value.type,
      param: param,
      redraw: redraw
    }
  end

  defp real(%Nx.Tensor{} = tensor, type), do: Nx.as_type(tensor, type)
  defp real(number, type), do: Nx.tensor(number, type: type, backend: Nx.Defn.Expr)

  @spec refuse(Nx.Tensor.t(), atom, atom) :: no_return
  defp refuse(_gradient, :shuffle, :x),
    do: raise(ArgumentError, "the op :shuffle has no gradient; use Dlrand.Nx.shuffle/3")

  defp refuse(gradient, :stochastic_quantize, name),
    do: refuse(gradient, :"stochastic_round to 8 bits", name)

  defp refuse(_gradient, op, name) do
    raise ArgumentError,
          "#{op} has no gradient by #{name}; to hold it fixed, pass it through stop_grad/1"
  end
end
