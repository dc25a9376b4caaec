defmodule Dlrand.NxRecordingsTest do
  # Outputs recorded from Nx.Random, through the calls that Dlrand.Nx makes.
  use ExUnit.Case, async: true

  alias Dlrand.{Key, Shape, Tensor}
  alias Dlrand.Test.NextKey

  test "all 117 match, next keys included" do
    path = Path.expand("../../../core/tests/vectors/nx-0.13.1.json", __DIR__)
    %{"cases" => cases} = Dlrand.Test.Json.decode(File.read!(path))
    assert length(cases) == 117
    Enum.each(cases, &check/1)
  end

  defp check(%{"op" => op, "params" => params} = recording) do
    dtype = String.to_existing_atom(recording["dtype"])
    expected = Base.decode16!(recording["out_hex"], case: :lower)
    shape = List.to_tuple(recording["key_shape"] ++ recording["shape"])
    key = op != "key" && key(recording["key"], recording["key_shape"])
    actual = replay(op, key, shape, dtype, params)

    # Nx's own values there depend on the C library's logarithm.
    if dtype == :float64 and op =~ ~r/normal|gumbel/ do
      theirs = Tensor.to_flat_list(Tensor.from_binary(expected, dtype, shape))

      for {a, b} <- Enum.zip(Tensor.to_flat_list(actual), theirs),
          do: assert_in_delta(a, b, 1.0e-14 * max(1, abs(b)))
    else
      assert actual.data == expected, inspect(recording)
    end
  end

  defp key(words, batch) do
    data = for word <- words, into: "", do: <<String.to_integer(word, 16)::native-32>>

    Dlrand.wrap_key(Tensor.from_binary(data, :uint32, List.to_tuple(batch ++ [2])),
      generator: :nx
    )
  end

  defp replay("key", _, _, _, %{"seed" => seed}),
    do: Dlrand.key(String.to_integer(seed), generator: :nx).words

  defp replay("split", key, shape, _, _), do: Dlrand.split(key, Shape.last(shape)).words

  defp replay("fold_in", key, shape, _, %{"data" => data, "data_dtype" => dtype}) do
    data = Tensor.new(Enum.map(data, &String.to_integer/1), String.to_existing_atom(dtype))
    Dlrand.fold_in(key, %{data | shape: if(data.shape == {1}, do: {}, else: shape)}).words
  end

  defp replay(name, key, shape, dtype, params) do
    op = name |> String.trim_trailing("_split") |> String.to_existing_atom()
    given = options(op, shape, params)
    opts = [shape: shape, dtype: dtype, check: sound?(op, given)] ++ given

    if String.ends_with?(name, "_split") do
      Dlrand.draw(op, key, opts)
    else
      {values, next} = NextKey.draw(op, key, opts)
      assert next == key(params["next_key"], Tuple.to_list(Key.shape(key)))
      values
    end
  end

  # Nx.Random draws from reversed bounds, and from an empty range.
  defp sound?(:uniform, given), do: given[:low] <= given[:high]
  defp sound?(:randint, given), do: given[:low] < given[:high]
  defp sound?(_op, _given), do: true

  defp options(:uniform, _, given), do: [low: given["minval"], high: given["maxval"]]
  defp options(:normal, _, given), do: [mean: given["mean"], std: given["stddev"]]
  defp options(:gumbel, _, _), do: []

  defp options(:choice, _, given),
    do: [
      n: given["n"],
      replace: given["replace"],
      p: given["p"] && Tensor.new(given["p"], :float32)
    ]

  defp options(:randint, _, given),
    do: [low: String.to_integer(given["minval"]), high: String.to_integer(given["maxval"])]

  defp options(:shuffle, shape, given) do
    x = Tensor.new(Enum.to_list(0..(Tuple.product(shape) - 1)), :int32)
    [x: %{x | shape: shape}, axis: given["axis"], independent: given["independent"]]
  end
end
