defmodule Dlrand.ChecksTest do
  # These settings belong to the whole node.
  use ExUnit.Case, async: false

  import ExUnit.CaptureLog

  alias Dlrand.Rng

  setup do: on_exit(&Dlrand.Test.Checks.turn_off/0)

  test "manual_seed seeds the default Rng" do
    Dlrand.manual_seed(5)
    assert Dlrand.normal(Dlrand.default_rng(), {3}) == Dlrand.normal(Rng.new(5), {3})
  end

  test "the determinism check refuses only an Rng that was never seeded" do
    Dlrand.use_deterministic_algorithms(true)
    assert Dlrand.get_deterministic_debug_mode() == :error
    error = assert_raise Dlrand.Error, ~r/never seeded/, fn -> Dlrand.normal(Rng.new(), {3}) end
    assert error.reason == :nondeterministic
    assert Dlrand.normal(Rng.new(1), {3}).shape == {3}
  end

  test "with warn_only it logs, from every kind of thread" do
    Dlrand.use_deterministic_algorithms(true, warn_only: true)
    assert Dlrand.get_deterministic_debug_mode() == :warn

    for opts <- [[shape: {3}], [shape: {100_000}], [backend: cpu_by_path()]] do
      assert capture_log(fn -> Dlrand.normal(Rng.new(), opts) end) =~ "is not reproducible"
    end

    assert capture_log(fn -> Dlrand.normal(Rng.new(1)) end) == ""
  end

  test "the key-reuse check allows shards, replays and equal seeds" do
    Dlrand.check_key_reuse(true)
    assert Dlrand.key_reuse_check_enabled?()

    for offset <- [0, 4],
        do: Dlrand.normal(Dlrand.key(1), {4}, global_shape: {8}, offset: {offset})

    Dlrand.normal(Dlrand.key(1), {8}, replay: true)
    error = assert_raise Dlrand.Error, ~r/used twice/, fn -> Dlrand.split(Dlrand.key(1)) end
    assert error.reason == :key_reused

    Dlrand.check_key_reuse(false)
    refute Dlrand.key_reuse_check_enabled?()
    assert Enum.count(Dlrand.split(Dlrand.key(1))) == 2
  end

  test "a chain of next keys passes the key-reuse check" do
    Dlrand.check_key_reuse(true)
    first = Dlrand.key(1, generator: :nx)
    draws = [permutation: [n: 2000], choice: [n: 3], normal: []]

    Enum.reduce(draws, first, fn {op, opts}, key ->
      elem(Dlrand.Test.NextKey.draw(op, key, opts), 1)
    end)

    assert_raise Dlrand.Error, fn -> Dlrand.Test.NextKey.draw(:normal, first, []) end
  end

  defp cpu_by_path, do: Application.app_dir(:dlrand, "priv/libdlrand_cpu.so")
end
