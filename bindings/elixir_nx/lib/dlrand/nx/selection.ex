defmodule Dlrand.Nx.Selection do
  @moduledoc false
  # dlrand draws the indices and Nx takes the elements, so that any type and gradients work.

  alias Dlrand.Argument
  alias Dlrand.Nx.{Call, Gradient}

  @spec shuffle(Nx.Tensor.t(), Nx.Tensor.t(), keyword) :: {Nx.Tensor.t(), Nx.Tensor.t()}
  def shuffle(key, tensor, opts) do
    tensor = Call.tensor(tensor)
    opts = Keyword.validate!(opts, axis: 0, independent: false)
    axis = Nx.axis_index(tensor, opts[:axis])

    if opts[:independent] do
      places = Nx.iota(Nx.shape(tensor), axis: axis, type: :s32)

      {order, next} =
        Gradient.draw(:shuffle, key, [x: places, axis: axis, independent: true], :next)

      {Nx.take_along_axis(tensor, order, axis: axis), next}
    else
      {order, next} =
        Call.run(:permutation, key, [n: Nx.axis_size(tensor, axis), type: :s32], :next)

      {Nx.take(tensor, order, axis: axis), next}
    end
  end

  @spec choice(Nx.Tensor.t(), Nx.Tensor.t(), Nx.Tensor.t() | nil, keyword) ::
          {Nx.Tensor.t(), Nx.Tensor.t()}
  def choice(key, tensor, p, opts) do
    {tensor, p} = {Call.tensor(tensor), Call.param(p)}
    opts = Keyword.validate!(opts, [:axis, samples: 1, replace: true])
    samples = opts[:samples]
    Nx.rank(tensor) > 0 || raise ArgumentError, "tensor must have rank 1 or greater"
    (is_integer(samples) and samples > 0) || Argument.refuse!(:samples, "at least 1", samples)

    {axis, shape} =
      if opts[:axis],
        do: {Nx.axis_index(tensor, opts[:axis]), Nx.shape(tensor)},
        else: {0, {Nx.size(tensor)}}

    n = elem(shape, axis)

    if p && Nx.shape(p) != {n},
      do:
        raise(
          ArgumentError,
          "expected probabilities of shape {#{n}}, got shape #{inspect(Nx.shape(p))}"
        )

    if !opts[:replace] and samples > n,
      do: raise(ArgumentError, "cannot take #{samples} samples from #{n} with replace: false")

    draw = [n: n, p: p, replace: !!opts[:replace], shape: {samples}, type: :s32]
    {picks, next} = Call.run(:choice, key, draw, :next)
    {tensor |> Nx.reshape(shape) |> Nx.take(picks, axis: axis), next}
  end
end
