defmodule Dlrand.TensorTest do
  use ExUnit.Case, async: true

  alias Dlrand.Tensor

  test "every 16-bit pattern but NaN survives decoding and encoding" do
    data = for word <- 0..65_535, into: "", do: <<word::native-16>>

    for {dtype, nans} <- [float16: 2046, bfloat16: 254] do
      values = Tensor.to_list(Tensor.from_binary(data, dtype))
      again = Tensor.to_list(Tensor.from_binary(Tensor.new(values, dtype).data, :uint16))
      assert Enum.count(values, &(&1 == :nan)) == nans

      assert for(
               {{value, word}, i} <- Enum.with_index(Enum.zip(values, again)),
               value != :nan,
               word != i,
               do: i
             ) == []
    end
  end

  test "floats round once, to nearest even" do
    assert Tensor.to_list(Tensor.new([257, 259, 257 + 2 ** -30, 1.0e300, -1.0e300], :bfloat16)) ==
             [256.0, 260.0, 258.0, :infinity, :neg_infinity]

    assert Tensor.to_list(Tensor.new([2 ** -25, 1.5 * 2 ** -24, 65_519, 65_520], :float16)) == [
             0.0,
             2 ** -23,
             65_504.0,
             :infinity
           ]
  end

  test "float32 rounds as the VM does" do
    values = Tensor.to_list(Dlrand.lognormal(Dlrand.key(1), {5000}, std: 40, dtype: :float64))

    assert Tensor.new(values, :float32).data ==
             for(x <- values, into: "", do: <<x::native-float-32>>)
  end

  test "the dtype fits the elements" do
    dtypes =
      for list <- [[true], [1, -1], [1, 2 ** 63], [1, 0.5], [:nan], []],
          do: Tensor.new(list).dtype

    assert dtypes == [:bool, :int64, :uint64, :float64, :float64, :float64]
  end

  test "integers keep their extremes, and lists their nesting" do
    for {list, dtype} <- [
          {[[-128], [127]], :int8},
          {[2 ** 64 - 1], :uint64},
          {[[], []], :bool},
          {7, :int16}
        ],
        do: assert(Tensor.to_list(Tensor.new(list, dtype)) == list)
  end

  test "a large tensor inspects by its first elements" do
    tensor = Tensor.from_binary(:binary.copy("abc", 1000), :uint8, {1000, 3})
    assert inspect(tensor, limit: 4) == "#Dlrand.Tensor<uint8[1000][3] [97, 98, 99, 97, ...]>"
    assert inspect(Tensor.from_binary("", :bool, {2 ** 50, 0})) =~ "[0] []>"
  end
end
