defmodule Dlrand.Nx.Host do
  @moduledoc false
  # The callback of Nx.runtime_call/4: from Nx's tensors to Dlrand and back, by way of binaries.

  alias Dlrand.{Key, NextKey, Shape, Tensor}

  @types [
    int8: {:s, 8},
    int16: {:s, 16},
    int32: {:s, 32},
    int64: {:s, 64},
    uint8: {:u, 8},
    uint16: {:u, 16},
    uint32: {:u, 32},
    uint64: {:u, 64},
    float16: {:f, 16},
    bfloat16: {:bf, 16},
    float32: {:f, 32},
    float64: {:f, 64},
    bool: {:u, 8}
  ]

  @spec type(Tensor.dtype()) :: Nx.Type.t()
  def type(dtype), do: Keyword.fetch!(@types, dtype)

  @spec type?(Nx.Type.t()) :: boolean
  def type?(type), do: List.keymember?(@types, type, 1)

  @spec dtype!(Nx.Type.t()) :: Tensor.dtype()
  def dtype!(type) do
    case List.keyfind(@types, type, 1) do
      {dtype, _type} -> dtype
      nil -> raise ArgumentError, "dlrand has no dtype for the type #{inspect(type)}"
    end
  end

  @doc """
  The tensors are a key and then the inputs. `plan` has the op, the shape to read each tensor in,
  the other options, and the templates of the value and, if it is wanted, of the next key.
  """
  @spec run(tuple, keyword) :: tuple
  def run(tensors, plan) do
    [key | inputs] = Tuple.to_list(tensors)
    source = Dlrand.wrap_key(import_as(key, plan[:key_shape]), generator: plan[:generator])
    opts = Enum.zip_with(plan[:inputs], inputs, &input/2) ++ plan[:opts]

    results =
      case plan[:templates] do
        [_value] -> [draw(plan[:op], source, opts)]
        [_value, _next_key] -> Tuple.to_list(NextKey.draw(plan[:op], source, opts))
      end

    results |> Enum.zip_with(plan[:templates], &export(&1, &2, backend(key))) |> List.to_tuple()
  end

  defp draw(:key, key, opts), do: Dlrand.key(opts[:seed], generator: key.generator)
  defp draw(:fold_in_string, key, opts), do: Dlrand.fold_in(key, opts[:text])
  defp draw(:fold_in, key, opts), do: Dlrand.fold_in(key, opts[:data], shape: opts[:shape])

  defp draw(:split, key, opts) do
    {shape, opts} = Keyword.pop!(opts, :shape)
    Dlrand.split(key, Shape.last(shape), opts)
  end

  defp draw(op, key, opts), do: Dlrand.draw(op, key, opts)

  defp input({name, :number}, tensor), do: {name, hd(Nx.to_flat_list(tensor))}
  defp input({name, :tuple}, tensor), do: {name, List.to_tuple(Nx.to_flat_list(tensor))}
  defp input({name, shape}, tensor), do: {name, import_as(tensor, shape)}

  defp import_as(tensor, shape),
    do: Tensor.from_binary(Nx.to_binary(tensor), dtype!(Nx.type(tensor)), shape)

  defp export(%Key{words: words}, template, backend), do: export(words, template, backend)

  defp export(%Tensor{data: data}, template, backend),
    do:
      data
      |> Nx.from_binary(Nx.type(template), backend: backend)
      |> Nx.reshape(Nx.shape(template))

  # The key's own. A compiler passes binary tensors, and would deadlock on a result for its device.
  defp backend(%Nx.Tensor{data: %module{}}) do
    with {other, _opts} when other != module <- Nx.default_backend(), do: module
  end
end
