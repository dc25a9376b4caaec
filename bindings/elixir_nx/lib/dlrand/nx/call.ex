defmodule Dlrand.Nx.Call do
  @moduledoc false
  # One op as one call of the library. Vectorized axes become the axes of a key batch.

  alias Dlrand.{Argument, NextKey, NxTensor, Op, Shape}
  alias Dlrand.Nx.{CustomCall, Host}

  @typedoc "With `:next` the result is `{value, next_key}`. With `:split` the key is used as given."
  @type mode :: :next | :split
  @type result :: Nx.Tensor.t() | {Nx.Tensor.t(), Nx.Tensor.t()}

  @typedoc """
  A draw, but for its tensors, which are a key and then the inputs. It has the `:op`, `:generator`
  and `:key_shape`; the name of each of the `:inputs`, with the shape to read it in, or `:number` or
  `:tuple`; the other `:opts` for `Dlrand`; and the result's `:template`.
  """
  @type plan :: keyword

  @spec generator!(term) :: :nx | :philox | :chacha20
  def generator!(%Nx.Tensor{} = key), do: NxTensor.generator!(key)
  def generator!(%Dlrand.Key{} = key), do: generator!(key!(key))
  def generator!(other), do: Argument.refuse_key!(:key, "a tensor from Dlrand.Nx.key/2", other)

  @doc "A key as a tensor that this trace, if there is one, can use."
  @spec key!(term) :: Nx.Tensor.t()
  def key!(key) do
    key = if is_struct(key, Dlrand.Key), do: Dlrand.Nx.from_key(key), else: key
    if generator!(key) == :chacha20 and constant?(key), do: refuse_in_trace!()
    tensor(key)
  end

  defp constant?(%Nx.Tensor{data: %Nx.Defn.Expr{op: op}}), do: op == :tensor
  defp constant?(_key), do: true

  @doc "For a secret key that is no argument of the function being traced, if one is."
  @spec refuse_in_trace!() :: nil
  def refuse_in_trace! do
    if Nx.Defn.Compiler.current() do
      raise ArgumentError,
            "a secret key would become a constant of the compiled function, and reach its text " <>
              "and its cache; make its tensor outside, and pass that as an argument"
    end
  end

  @doc "A trace takes in the values of a tensor that its function has closed over."
  @spec tensor(Nx.t() | Dlrand.Tensor.t()) :: Nx.Tensor.t()
  def tensor(given) do
    tensor = Nx.to_tensor(given)

    if Nx.Defn.Compiler.current() && not traced?(tensor) do
      values = tensor |> Nx.devectorize() |> Nx.backend_copy(Nx.BinaryBackend)
      values |> Nx.Defn.Expr.tensor() |> Nx.vectorize(tensor.vectorized_axes)
    else
      tensor
    end
  end

  @doc "Numbers stay whole."
  @spec param(term) :: term
  def param(%module{} = given) when module in [Nx.Tensor, Dlrand.Tensor], do: tensor(given)
  def param(other), do: other

  @spec received(term, keyword) :: {Nx.Tensor.t(), keyword}
  def received(key, opts) do
    {key!(key),
     Enum.map(opts, fn
       {:shape, %Nx.Tensor{shape: shape}} -> {:shape, shape}
       {name, value} -> {name, param(value)}
     end)}
  end

  @doc "`draw` is given the key to draw from."
  @spec in_mode(atom, Nx.Tensor.t(), keyword, mode, (Nx.Tensor.t() -> value)) ::
          value | {value, Nx.Tensor.t()}
        when value: var
  def in_mode(_op, key, _opts, :split, draw), do: draw.(key)

  def in_mode(op, key, opts, :next, draw),
    do: NextKey.draw(op, generator!(key), key, opts, &halves/2, draw)

  defp halves(key, opts) do
    both = run(:split, key, [shape: {2}] ++ opts, :split)
    {both[0], both[1]}
  end

  @doc "The op's options, with `:type` and `:names` in place of `:dtype`."
  @spec options(Op.t()) :: [atom]
  def options(op), do: [:type, :names | op.options -- [:dtype, :broadcast_keys]]

  @spec run(atom, Nx.Tensor.t(), keyword, mode) :: result
  def run(name, key, opts, mode) do
    op = Op.fetch!(name)
    {key, opts} = received(key, Argument.options!(opts, options(op)))

    together =
      if mode == :next and NextKey.splits_first?(name, generator!(key)),
        do: split_and_draw(op, key, opts)

    together || in_mode(name, key, opts, mode, &draw(op, &1, opts))
  end

  defp draw(op, key, opts) do
    {plan, tensors, restore} = plan(op, key, opts)
    way = if CustomCall.serves?(plan), do: CustomCall, else: Host
    restore.(way.call(plan, tensors))
  end

  # nil unless one call can do both.
  defp split_and_draw(_op, %Nx.Tensor{data: %module{}}, _opts) when module != Nx.Defn.Expr,
    do: nil

  defp split_and_draw(op, key, opts) do
    {plan, tensors, restore} = plan(op, key, opts)

    if CustomCall.splits?(plan, key) do
      {split, _, _} = plan(Op.fetch!(:split), key, [shape: {2}] ++ Keyword.take(opts, [:replay]))
      split |> CustomCall.split_and_call(plan, tensors) |> update(restore)
    end
  end

  # {plan, its tensors, what gives the result its vectorized axes and names}
  defp plan(op, key, opts) do
    {tensors, static} = Enum.split_with(opts, &is_struct(elem(&1, 1), Nx.Tensor))
    {names, static} = Keyword.pop(static, :names)
    type = type(op, opts)
    shape = shape(op, opts)

    [wide_key | inputs] = align([key | Keyword.values(tensors)])
    axes = widest_axes([wide_key | inputs])
    batch = axes |> Keyword.values() |> List.to_tuple()
    inputs = Enum.zip_with(Keyword.keys(tensors), inputs, &input(op, &1, &2, shape, type))
    words = if op.writes_keys, do: key.shape, else: {}

    plan = [
      op: op.name,
      generator: generator!(key),
      key_shape: flat(wide_key).shape,
      inputs: Enum.map(inputs, &elem(&1, 0)),
      opts: host_options(op, static, batch, shape, type),
      template: Nx.template(batch |> Shape.concat(shape) |> Shape.concat(words), type)
    ]

    {plan, [flat(key) | Enum.map(inputs, &elem(&1, 1))], &restore(&1, axes, names)}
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
      {nil, _params} -> NxTensor.type(op.dtype)
      {type, _params} -> Nx.Type.normalize!(type)
    end
  end

  defp shape(op, opts) do
    shapes = for {name, %Nx.Tensor{shape: shape}} <- opts, do: {name, shape}

    if name = Enum.find_value(op.params, &(is_list(opts[&1.name]) && &1.name)),
      do: Argument.refuse!(name, "a number or an Nx tensor", opts[name])

    Shape.output(op, {}, shapes, opts)
  end

  @doc "Gives all the same vectorized axes. Nx.reshape_vectors/1 would reorder only their names."
  @spec align([Nx.Tensor.t()]) :: [Nx.Tensor.t()]
  def align(tensors) do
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

    Nx.Type.integer?(tensor.type) || Argument.refuse!(:offset, "of an integer type", tensor.type)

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
    stretch = if op.keyless, do: [], else: [broadcast_keys: true]
    values = if op.writes_keys, do: [], else: [dtype: NxTensor.dtype!(type)] ++ stretch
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
