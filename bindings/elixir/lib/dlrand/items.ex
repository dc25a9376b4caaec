defmodule Dlrand.Items do
  @moduledoc false
  # `choice` of items, and `shuffle` of terms that no tensor holds. The library draws their places.

  alias Dlrand.{Argument, Draw, Element, Op, Params, Tensor}

  @type t :: Tensor.t() | Dlrand.NxTensor.t() | list | Range.t()

  @spec choice(term, keyword) :: term
  def choice(key, opts) do
    op = Op.fetch!(:choice)
    opts = Argument.options!(opts, [:items, :axis | op.options -- [:n, :dtype]])
    {own, opts} = Keyword.split(opts, [:items, :axis])

    if opts[:p] != nil and opts[:check] == false do
      raise ArgumentError,
            "no item can mark a bad row of p; with check: false, draw indices by :n"
    end

    move(own[:items], :items, fn tensor ->
      {outer, [n | inner]} = split_axes(tensor, Keyword.get(own, :axis, 0))
      take(tensor, outer, n, inner, Draw.values(op, key, [n: n] ++ opts))
    end)
  end

  @spec shuffle(term, keyword) :: term
  def shuffle(key, opts),
    do: move(opts[:x], :x, &Draw.values(Op.fetch!(:shuffle), key, Keyword.put(opts, :x, &1)))

  defp move(%Range{} = range, name, draw), do: move(Params.to_list(range, name), name, draw)

  defp move(list, _name, draw) when length(list) >= 0 do
    if tensor = exact_tensor(list) do
      draw.(tensor)
    else
      {extents, terms} = unnest([length(list)], list)
      places = for place <- 0..(length(terms) - 1)//1, into: <<>>, do: <<place::native-64>>
      moved = draw.(Tensor.from_binary(places, :int64, List.to_tuple(extents)))
      look_up(Tensor.to_list(moved), List.to_tuple(terms))
    end
  end

  defp move(%Tensor{} = tensor, name, draw), do: draw.(Tensor.check!(tensor, name))

  defp move(other, name, _draw),
    do: Argument.refuse!(name, "a list, a range or a Dlrand.Tensor", other, structs: false)

  defp exact_tensor(list) do
    tensor = Tensor.new(list)
    if tensor.dtype != :float64 or Tensor.to_list(tensor) == list, do: tensor
  rescue
    ArgumentError -> nil
  end

  # Lists of one length make an axis, as they do in a tensor.
  defp unnest(extents, [first | _] = terms) when length(first) > 0 do
    if Enum.all?(terms, &match?(list when length(list) == length(first), &1)),
      do: unnest(extents ++ [length(first)], Enum.concat(terms)),
      else: {extents, terms}
  end

  defp unnest(extents, terms), do: {extents, terms}

  defp look_up(places, terms) when is_list(places), do: Enum.map(places, &look_up(&1, terms))
  defp look_up(place, terms), do: elem(terms, place)

  defp split_axes(%Tensor{shape: shape}, axis)
       when is_integer(axis) and axis >= -tuple_size(shape) and axis < tuple_size(shape),
       do: Enum.split(Tuple.to_list(shape), axis)

  defp split_axes(tensor, axis),
    do: Argument.refuse!(:axis, "an axis of the items' shape, #{inspect(tensor.shape)}", axis)

  defp take(tensor, outer, n, inner, indices) do
    bytes = Enum.product(inner) * div(Element.bits!(tensor.dtype), 8)
    lines = if tensor.data == <<>>, do: 0, else: Enum.product(outer)

    data =
      for line <- 0..(lines - 1)//1, <<index::native-64 <- indices.data>>, into: <<>> do
        binary_part(tensor.data, (line * n + index) * bytes, bytes)
      end

    shape = List.to_tuple(outer ++ Tuple.to_list(indices.shape) ++ inner)
    Tensor.from_binary(data, tensor.dtype, shape)
  end
end
