defmodule Dlrand.Nx.Call do
  @moduledoc false
  # One op as one Nx.runtime_call/4. Vectorized axes become the axes of a key batch.

  alias Dlrand.{Argument, Op, Shape}
  alias Dlrand.Nx.Host

  @typedoc "With `:next` the result is `{value, next_key}`. With `:split` the key is used as given."
  @type mode :: :next | :split
  @type result :: Nx.Tensor.t() | {Nx.Tensor.t(), Nx.Tensor.t()}

  @spec generator!(term) :: :nx | :philox
  def generator!(%Nx.Tensor{type: {:u, 32}, shape: {2}}), do: :nx
  def generator!(%Nx.Tensor{type: {:u, 32}, shape: {4}}), do: :philox

  def generator!(%Nx.Tensor{type: type, shape: shape}) do
    raise ArgumentError,
          "expected a key of type {:u, 32} and shape {2}, or {4} for philox, got a tensor of " <>
            "type #{inspect(type)} and shape #{inspect(shape)}"
  end

  def generator!(other), do: Argument.refuse!(:key, "a tensor from Dlrand.Nx.key/2", other)

  @doc "Takes the op's options, with `:type` and `:names` in place of `:dtype`."
  @spec run(atom, Nx.Tensor.t(), keyword, mode) :: result
  def run(name, key, opts, mode) do
    op = Op.fetch!(name)
    generator!(key)
    opts = Argument.options!(opts, [:type, :names | op.options -- [:dtype, :broadcast_keys]])
    {tensors, static} = Enum.split_with(opts, &is_struct(elem(&1, 1), Nx.Tensor))
    {names, static} = Keyword.pop(static, :names)
    type = type(op, opts)
    shape = shape(op, opts)

    [wide_key | inputs] = align([key | Keyword.values(tensors)])
    axes = widest_axes([wide_key | inputs])
    batch = axes |> Keyword.values() |> List.to_tuple()
    inputs = Enum.zip_with(Keyword.keys(tensors), inputs, &input(op, &1, &2, shape, type))

    words = if op.writes_keys, do: key.shape, else: {}
    value = Nx.template(batch |> Shape.concat(shape) |> Shape.concat(words), type)
    next = Nx.template(flat(key).shape, key.type)
    templates = if mode == :next, do: [value, next], else: [value]

    plan = [
      op: name,
      generator: generator!(key),
      key_shape: flat(wide_key).shape,
      inputs: Enum.map(inputs, &elem(&1, 0)),
      opts: host_options(op, static, batch, shape, type),
      templates: templates
    ]

    arguments = List.to_tuple([flat(key) | Enum.map(inputs, &elem(&1, 1))])

    case Nx.runtime_call(List.to_tuple(templates), arguments, plan, &Host.run/2) do
      {value} -> restore(value, axes, names)
      {value, next} -> {restore(value, axes, names), Nx.vectorize(next, key.vectorized_axes)}
    end
  end

  @doc "Changes a result's value, and keeps its next key."
  @spec update(result, (Nx.Tensor.t() -> Nx.Tensor.t())) :: result
  def update({value, next}, change), do: {change.(value), next}
  def update(value, change), do: change.(value)

  @spec traced?(Nx.Tensor.t()) :: boolean
  def traced?(%Nx.Tensor{data: data}), do: is_struct(data, Nx.Defn.Expr)

  defp type(%Op{writes_keys: true}, _opts), do: {:u, 32}

  defp type(op, opts) do
    case {opts[:type], op.params} do
      {nil, [%{dtype: :output, name: name} | _]} -> Nx.type(opts[name])
      {nil, _params} -> Host.type(op.dtype)
      {type, _params} -> Nx.Type.normalize!(type)
    end
  end

  defp shape(op, opts) do
    shapes = for {name, %Nx.Tensor{shape: shape}} <- opts, do: {name, shape}

    if name = Enum.find_value(op.params, &(is_list(opts[&1.name]) && &1.name)),
      do: Argument.refuse!(name, "a number or an Nx tensor", opts[name])

    Shape.output(op, {}, shapes, opts)
  end

  # Gives all the same vectorized axes. Nx.reshape_vectors/1 alone would reorder only their names.
  defp align(tensors) do
    order = tensors |> Enum.flat_map(&Keyword.keys(&1.vectorized_axes)) |> Enum.uniq()
    tensors |> Enum.map(&in_order(&1, order)) |> Nx.reshape_vectors()
  end

  defp in_order(%Nx.Tensor{vectorized_axes: [_, _ | _] = own} = tensor, order) do
    names = Enum.filter(order, &Keyword.has_key?(own, &1))
    inner = Enum.map(Nx.axes(tensor), &(&1 + length(own)))
    tensor |> Nx.devectorize() |> Nx.transpose(axes: names ++ inner) |> Nx.vectorize(names)
  end

  defp in_order(tensor, _order), do: tensor

  defp widest_axes(tensors) do
    Enum.zip_with(Enum.map(tensors, & &1.vectorized_axes), &Enum.max/1)
  end

  # {{name, how the host reads it}, tensor}
  defp input(_op, :offset, tensor, _shape, _type) do
    if Nx.flat_size(tensor) != Nx.size(tensor),
      do: raise(ArgumentError, "offset cannot be vectorized")

    {{:offset, :tuple}, flat(tensor)}
  end

  defp input(op, name, tensor, shape, type) do
    param =
      Enum.find(op.params, &(&1.name == name and &1.tensor)) ||
        raise ArgumentError, "#{name} cannot be a tensor"

    sample_rank = tuple_size(shape) - if(op.writes_keys, do: 0, else: op.event_rank)
    missing = sample_rank + param.event_rank - Nx.rank(tensor)

    if missing < 0 or Nx.rank(tensor) < param.event_rank do
      raise ArgumentError,
            "#{name} has shape #{inspect(tensor.shape)}, which does not suit the shape #{inspect(shape)}"
    end

    aligned =
      Keyword.values(tensor.vectorized_axes) ++
        List.duplicate(1, missing) ++ Tuple.to_list(tensor.shape)

    form =
      if param.scalar and Nx.flat_size(tensor) == 1, do: :number, else: List.to_tuple(aligned)

    {{name, form}, tensor |> flat() |> as_real(param, type)}
  end

  defp as_real(tensor, %{class: :real, dtype: nil}, {_, bits}) do
    if Nx.Type.integer?(tensor.type), do: Nx.as_type(tensor, {:f, max(bits, 32)}), else: tensor
  end

  defp as_real(tensor, _param, _type), do: tensor

  defp host_options(op, static, batch, shape, type) do
    # Only a vectorized parameter can stretch a key, as vectorizing is meant to.
    values = if op.writes_keys, do: [], else: [dtype: Host.dtype!(type), broadcast_keys: true]
    axis = if op.name == :shuffle, do: [axis: batch_axis(static[:axis] || 0, batch)], else: []

    static
    |> Keyword.delete(:type)
    |> Keyword.merge([shape: Shape.concat(batch, shape)] ++ values ++ axis)
  end

  defp batch_axis(axis, batch) when is_integer(axis) and axis >= 0, do: axis + tuple_size(batch)
  defp batch_axis(axis, _batch), do: axis

  defp flat(tensor), do: Nx.devectorize(tensor, keep_names: false)

  defp restore(value, axes, nil), do: Nx.vectorize(value, axes)
  defp restore(value, axes, names), do: value |> Nx.vectorize(axes) |> Nx.rename(names)
end
