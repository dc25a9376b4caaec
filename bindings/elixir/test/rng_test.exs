defmodule Dlrand.RngTest do
  use ExUnit.Case, async: true

  alias Dlrand.Rng

  test "its keys are those of the manual" do
    rng = Rng.new(42)
    Dlrand.normal(rng, {100_000})
    Dlrand.split(rng, 3)
    Dlrand.bits(rng, {0})
    assert to_string(Rng.next_key(rng)) == "philox:1559dc23fc236fce:65f0df7e31c55cfe"
  end

  test "the stored state of version 1 is read and written" do
    state = File.read!(Path.expand("../../../core/tests/vectors/rng-state-v1.bin", __DIR__))
    assert Rng.get_state(Rng.from_state(state)) == state
  end

  test "each generator resumes from its state, and starts afresh from its seed" do
    for {generator, op} <- [
          philox: :normal,
          threefry: :normal,
          nx: :normal,
          xla: :bits,
          mt19937: :normal
        ] do
      rng = Rng.new(3, generator: generator)
      first = Dlrand.draw(op, rng, shape: {20})
      copy = Rng.from_state(Rng.get_state(rng))
      assert copy.generator == generator
      second = Dlrand.draw(op, rng, shape: {20})
      assert second != first and second == Dlrand.draw(op, copy, shape: {20})
      Rng.seed(rng, 3)
      assert Dlrand.draw(op, rng, shape: {20}) == first
    end
  end

  test "a refused draw or a damaged state changes nothing" do
    rng = Rng.new(1)
    <<first, rest::binary>> = state = Rng.get_state(rng)
    assert_raise ArgumentError, fn -> Dlrand.normal(rng, {2}, std: [1, -1]) end
    assert_raise ArgumentError, fn -> Dlrand.normal(rng, {2 ** 50}) end
    assert_raise ArgumentError, fn -> Rng.set_state(rng, <<first + 1, rest::binary>>) end
    assert Rng.get_state(rng) == state
  end

  test "children differ, come in order, and leave the parent's draws alone" do
    [parent, twin] = [Rng.new(1), Rng.new(1)]
    children = Enum.map(Rng.spawn(parent, 3), &Rng.next_key/1)
    assert children == Enum.map(Rng.spawn(twin, 1) ++ Rng.spawn(twin, 2), &Rng.next_key/1)
    assert length(Enum.uniq(children)) == 3
    assert Rng.next_key(parent) == Rng.next_key(Rng.new(1))
  end

  test "without a seed it reports the one that it took" do
    rng = Rng.new(generator: :threefry)

    assert Dlrand.bits(rng, {4}) ==
             Dlrand.bits(Rng.new(Rng.initial_seed(rng), generator: :threefry), {4})

    assert Rng.initial_seed(rng) != Rng.initial_seed(Rng.new())
  end

  test "processes that share one get each draw once, small or large" do
    [shared, alone] = [Rng.new(9), Rng.new(9)]
    head = &binary_part(Dlrand.bits(&1, {&2}).data, 0, 16)
    sizes = Enum.take(Stream.cycle([4, 4, 200_000, 4]), 200)

    drawn =
      for {:ok, data} <- Task.async_stream(sizes, &head.(shared, &1), max_concurrency: 8),
          do: data

    assert Enum.sort(drawn) == Enum.sort(Enum.map(sizes, fn _ -> head.(alone, 4) end))
  end
end
