defmodule Dlrand.Tensor do
  @moduledoc """
  A binary with a shape and a dtype: what draws return, and what their parameters may be.

  The fields are public. `data` holds the elements in row-major order and the machine's byte order,
  as `Nx.from_binary/2` takes them. A bool is one byte.

      iex> tensor = Dlrand.Tensor.new([[1, 2, 3], [4, 5, 6]], :uint8)
      iex> {tensor.data, tensor.dtype, tensor.shape}
      {<<1, 2, 3, 4, 5, 6>>, :uint8, {2, 3}}
      iex> tensor
      #Dlrand.Tensor<uint8[2][3] [[1, 2, 3], [4, 5, 6]]>
  """

  alias Dlrand.{Argument, Element, Native, Shape}

  @enforce_keys [:data, :dtype, :shape]
  defstruct @enforce_keys

  @type t :: %__MODULE__{data: binary, dtype: dtype, shape: shape}
  @type shape :: tuple
  @type dtype :: unquote(Element.dtypes() |> Enum.reverse() |> Enum.reduce(&{:|, [], [&1, &2]}))

  @typedoc "Erlang has no float for the last three, so they are atoms, as in Nx."
  @type element :: number | boolean | :infinity | :neg_infinity | :nan
  @type nested :: element | [nested]

  @most_empty_lists 2 ** 24

  @doc """
  Makes a tensor from an element or from nested lists of them.

  Without a dtype, booleans give `:bool`, integers `:int64` (`:uint64` if one needs it) and anything
  else `:float64`. Floats are rounded to the nearest. An integer that does not fit is refused.

      iex> Dlrand.Tensor.new([0.1, :neg_infinity], :bfloat16)
      #Dlrand.Tensor<bfloat16[2] [0.10009765625, :neg_infinity]>

      iex> Dlrand.Tensor.new([255, 256], :uint8)
      ** (ArgumentError) an element of uint8 must be from 0 to 255, got: 256
  """
  @spec new(nested, dtype | nil) :: t
  def new(values, dtype \\ nil) do
    extents = extents(values)
    elements = values |> flatten(extents, []) |> Enum.reverse()
    dtype = dtype || fitting_dtype(elements)
    data = for element <- elements, into: <<>>, do: Element.encode!(element, dtype)
    from_binary(data, dtype, List.to_tuple(extents))
  end

  @doc """
  Gives a binary a dtype and a shape, by default one axis. The binary is not copied.

      iex> Dlrand.Tensor.from_binary(<<1, 0, 0, 1>>, :bool, {2, 2})
      #Dlrand.Tensor<bool[2][2] [[true, false], [false, true]]>

      iex> Dlrand.Tensor.from_binary(<<1, 2, 3>>, :float32, {1})
      ** (ArgumentError) the tensor has 3 bytes, but float32 of shape {1} takes 4
  """
  @spec from_binary(binary, dtype, shape | nil) :: t
  def from_binary(data, dtype, shape \\ nil) do
    is_binary(data) || Argument.refuse!(:data, "a binary", data)
    shape = shape || {div(bit_size(data), Element.bits!(dtype))}
    check!(%__MODULE__{data: data, dtype: dtype, shape: shape}, "the tensor")
  end

  @doc """
  The elements as nested lists, or the one element of a tensor of shape `{}`.

      iex> Dlrand.Tensor.to_list(Dlrand.Tensor.new([[1, 2], [3, 4]]))
      [[1, 2], [3, 4]]
  """
  @spec to_list(t) :: nested
  def to_list(tensor) do
    elements = to_flat_list(tensor)
    extents = Tuple.to_list(tensor.shape)

    if elements == [] and Enum.product(Enum.take_while(extents, &(&1 > 0))) > @most_empty_lists do
      raise ArgumentError, "shape #{inspect(tensor.shape)} is over 2^24 empty lists"
    end

    {nested, []} = nest(extents, elements)
    nested
  end

  @doc """
  The elements as one list.

      iex> Dlrand.Tensor.to_flat_list(Dlrand.Tensor.new([[1, 2], [3, 4]]))
      [1, 2, 3, 4]
  """
  @spec to_flat_list(t) :: [element]
  def to_flat_list(tensor) do
    %__MODULE__{data: data, dtype: dtype} = check!(tensor, "the tensor")
    Element.decode_all(data, dtype)
  end

  @doc false
  @spec check!(term, String.t() | atom) :: t
  def check!(%__MODULE__{data: data, dtype: dtype, shape: shape} = tensor, name)
      when is_binary(data) do
    bytes = Tuple.product(Shape.check!(shape, "#{name}'s shape")) * div(Element.bits!(dtype), 8)

    if byte_size(data) != bytes do
      raise ArgumentError,
            "#{name} has #{byte_size(data)} bytes, but #{dtype} of shape #{inspect(shape)} " <>
              "takes #{bytes}"
    end

    tensor
  end

  def check!(other, name),
    do: Argument.refuse!(name, "a Dlrand.Tensor of a binary", other, structs: false)

  @doc false
  @spec to_native(t) :: Native.tensor()
  def to_native(%__MODULE__{data: data, dtype: dtype, shape: shape}), do: {dtype, shape, data}

  defp extents([first | _] = list) when length(list) > 0, do: [length(list) | extents(first)]
  defp extents([]), do: [0]
  defp extents(_element), do: []

  defp flatten(element, [], found) when not is_list(element), do: [element | found]

  defp flatten(list, [extent | extents], found) when length(list) == extent,
    do: Enum.reduce(list, found, &flatten(&1, extents, &2))

  defp flatten(other, extents, _found) do
    expected = if extents == [], do: "an element", else: "a list of #{hd(extents)}"
    Argument.refuse!("each item at one depth", expected, other)
  end

  defp fitting_dtype(elements) do
    cond do
      elements == [] -> :float64
      Enum.all?(elements, &is_boolean/1) -> :bool
      not Enum.all?(elements, &is_integer/1) -> :float64
      Enum.max(elements) < 2 ** 63 -> :int64
      true -> :uint64
    end
  end

  defp nest([], [element | rest]), do: {element, rest}
  defp nest([extent], elements), do: Enum.split(elements, extent)

  defp nest([extent | extents], elements),
    do: Enum.map_reduce(1..extent//1, elements, fn _, rest -> nest(extents, rest) end)

  defimpl Inspect do
    import Inspect.Algebra

    @impl true
    def inspect(tensor, opts) do
      %{dtype: dtype, shape: shape} = Dlrand.Tensor.check!(tensor, "the tensor")
      axes = for extent <- Tuple.to_list(shape), into: "", do: "[#{extent}]"
      values = to_doc(shown(tensor, opts.limit), %{opts | charlists: :as_lists})
      concat(["#Dlrand.Tensor<#{dtype}#{axes}", group(nest(concat(break(), values), 2)), ">"])
    end

    defp shown(%{data: <<>>}, _limit), do: []

    # Decodes only what will be printed, and one more, for the ellipsis.
    defp shown(%{data: data, dtype: dtype} = tensor, limit) do
      bytes = div(Element.bits!(dtype), 8)

      if limit == :infinity or byte_size(data) <= max(limit, 1) * bytes,
        do: Dlrand.Tensor.to_list(tensor),
        else: Element.decode_all(binary_part(data, 0, (limit + 1) * bytes), dtype)
    end
  end
end
