defmodule Dlrand.Nx.SameNumbersTest do
  # Dlrand.Nx against the real Nx.Random.
  use ExUnit.Case, async: true

  alias Dlrand.Nx.Test.{Migrated, Original}

  @floats [:f32, :f16, :bf16, :f64]
  @integers [:s8, :s16, :s32, :s64, :u8, :u16, :u32, :u64]

  setup do: %{key: Nx.Random.key(:rand.uniform(2 ** 64) - 1)}

  test "it has each documented function of Nx.Random" do
    {:docs_v1, _, _, _, _, _, docs} = Code.fetch_docs(Nx.Random)

    functions =
      for {{:function, name, arity}, _, _, %{"en" => _}, meta} <- docs,
          left_out <- 0..Map.get(meta, :defaults, 0),
          do: {name, arity - left_out}

    assert {:uniform_split, 3} in functions
    assert functions -- Dlrand.Nx.__info__(:functions) == []
  end

  test "keys", %{key: key} do
    for seed <- [0, 42, -1, 2 ** 40 + 5],
        do: assert_same(Dlrand.Nx.key(seed), Nx.Random.key(seed))

    same(:key, [Nx.u64(2 ** 63)])
    for parts <- [1, 2, 5], do: same(:split, [key], parts: parts)

    for data <- [0, -1, 2 ** 40, Nx.u64(2 ** 40), Nx.iota({2, 3}), Nx.s8([-3])],
        do: same(:fold_in, [key, data])
  end

  test "uniform and normal", %{key: key} do
    for name <- [:uniform, :normal] do
      same(name, [key])
      same(name, [key], shape: {2, 3}, names: [:a, :b])

      for type <- @floats,
          shape <- [{}, {33}, {4, 5}],
          do: both(name, [key, -3.7, 11.3], shape: shape, type: type)

      both(name, [key, 1, 5], shape: {7})
      only_unchecked(name, [key, 5.0, -1.0], shape: {7})
      both(name, [key, Nx.f64(0.1), Nx.f16(2)], shape: {7})

      both(name, [key, Nx.tensor([[0.1], [0.2]], names: [:row, nil]), Nx.tensor([1, 2, 3])],
        shape: {2, 3}
      )
    end
  end

  test "randint", %{key: key} do
    for type <- @integers do
      both(:randint, [key, 0, 100], shape: {9}, type: type)
      only_unchecked(:randint, [key, 9, 3], shape: {9}, type: type)

      for {min, max} <- [{-100, 27}, {-(2 ** 31), 2 ** 31 - 1}],
          do: both(:randint, [key, min, max], shape: {9}, type: type, check: false)
    end

    both(:randint, [key, -100, -27], shape: {9}, type: :s8)
    both(:randint, [key, -(2 ** 31), 2 ** 31 - 1], shape: {9})
    only_unchecked(:randint, [key, -100, 27], shape: {9}, type: :u8)
    both(:randint, [key, 0, 10])
    both(:randint, [key, Nx.u64(3), Nx.u64(2 ** 64 - 1)], shape: {3, 3}, names: [:a, :b])
    both(:randint, [key, Nx.s8([-100, 0]), Nx.s8(100)], shape: {3, 2}, type: :s32, check: false)
    both(:randint, [key, Nx.u8([200, 0]), Nx.s64(2 ** 40)], shape: {3, 2})
  end

  test "randint keeps to bounds whose span wraps in Nx.Random", %{key: key} do
    draw = &Nx.to_flat_list(Dlrand.Nx.randint_split(key, &1, &2, shape: {99}, type: :s64))
    assert draw.(Nx.s8(-100), Nx.s8(100)) == draw.(-100, 100)
    assert Enum.max(draw.(0, 5_000_000_000)) in (2 ** 31)..4_999_999_999
  end

  test "bounds that rounding makes one are refused", %{key: key} do
    assert_raise ArgumentError, ~r/leave only the value 1700000000/, fn ->
      Dlrand.Nx.uniform(key, 1_700_000_001, 1_700_000_060)
    end

    bounds = [Nx.s32(1_700_000_001), Nx.s32(1_700_000_060)]

    assert_raise ArgumentError, fn ->
      Nx.Defn.jit_apply(&Dlrand.Nx.uniform(&1, &2, &3), [key | bounds])
    end

    both(:uniform, [key | bounds], check: false)
  end

  test "gumbel", %{key: key} do
    both(:gumbel, [key])
    for type <- @floats, do: both(:gumbel, [key], shape: {3, 7}, type: Nx.Type.normalize!(type))
  end

  test "multivariate_normal", %{key: key} do
    args = [key, Nx.tensor([1, -2]), Nx.tensor([[2.0, 0.5], [0.5, 1.0]])]
    both(:multivariate_normal, args)

    for method <- [:cholesky, :svd, :eigh],
        do: same(:multivariate_normal, args, shape: {2, 3}, method: method, names: [:a, :b, :c])
  end

  test "shuffle", %{key: key} do
    for length <- [1, 2, 17, 1625, 1626], do: same(:shuffle, [key, Nx.iota({length})])
    tensor = Nx.iota({3, 4, 5}, type: :c64, names: [:a, :b, :c])

    for axis <- [0, 1, -1],
        independent <- [false, true],
        do: same(:shuffle, [key, tensor], axis: axis, independent: independent)

    same(:shuffle, [key, tensor], axis: :b)
    same(:shuffle, [key, Nx.iota({813, 2})], axis: 1, independent: true)
  end

  test "choice", %{key: key} do
    tensor = Nx.iota({4, 6}, names: [:a, :b])
    same(:choice, [key, tensor])
    same(:choice, [key, Nx.iota({3}), Nx.tensor([0.2, 0.5, 0.3])])
    same(:choice, [key, Nx.iota({1626})], samples: 3, replace: false)

    for replace <- [true, false], {axis, size} <- [{nil, 24}, {0, 4}, {:b, 6}] do
      opts = [samples: 3, replace: replace, axis: axis]
      same(:choice, [key, tensor], opts)

      for type <- @floats,
          do: same(:choice, [key, tensor, Nx.divide(Nx.iota({size}, type: type), 7)], opts)
    end
  end

  test "what dlrand has no op for is left to Nx.Random", %{key: key} do
    for name <- [:uniform, :normal], do: both(name, [key, 0, 1], shape: {3}, type: :c64)
    both(:uniform, [key, 0, 1], shape: {3}, type: :f8)
    both(:normal, [key, Nx.tensor([1.0, 2.0]), 1])
    both(:randint, [key, 0.0, 9.0], shape: {3}, type: :s32)
  end

  test "vectorized keys and parameters", %{key: key} do
    keys = key |> Nx.Random.split(parts: 6) |> Nx.reshape({2, 3, 2}) |> Nx.vectorize([:a, :b])
    low = Nx.vectorize(Nx.tensor([[0, 1], [2, 3]]), :a)

    same(:key, [Nx.vectorize(Nx.u64([1, 2]), :a)])
    same(:split, [keys], parts: 3)
    same(:fold_in, [keys, 7])
    same(:fold_in, [key, low])
    both(:gumbel, [keys], shape: {3})
    same(:choice, [keys, Nx.iota({9})], samples: 4)
    same(:shuffle, [key, low])
    same(:multivariate_normal, [keys, Nx.tensor([1.0, 2.0]), Nx.eye(2)], shape: {2})

    for source <- [key, keys] do
      both(:normal, [source, low, 1], shape: {4, 2})

      for name <- [:uniform, :randint] do
        both(name, [source, 0, 9], shape: {5})
        both(name, [source, low, 9], shape: {4, 2})
        both(name, [source, -3, low], shape: {4, 2})
      end
    end
  end

  test "a vectorized normal is Nx.Random's for each key alone", %{key: key} do
    {keys, stds} = {Nx.Random.split(key, parts: 3), Nx.f32([0.02, 2.7, 9])}
    draw = &Dlrand.Nx.normal_split(Nx.vectorize(&1, :a), 1.5, Nx.vectorize(&2, :a), shape: {50})
    each = for a <- 0..2, do: Nx.Random.normal_split(keys[a], 1.5, stds[a], shape: {50})
    assert_same(draw.(keys, stds), Nx.vectorize(Nx.stack(each), :a))
    assert_same(Nx.Defn.jit_apply(draw, [keys, stds]), Nx.vectorize(Nx.stack(each), :a))
  end

  # Here Nx 0.13.1 pairs keys with the wrong bounds, so the reference is one call for each key.
  test "vectorized axes may come in any order", %{key: key} do
    keys = key |> Nx.Random.split(parts: 6) |> Nx.reshape({2, 3, 2})
    low = Nx.multiply(Nx.iota({3, 2}), 100)

    drawn =
      Dlrand.Nx.randint_split(Nx.vectorize(keys, [:a, :b]), Nx.vectorize(low, [:b, :a]), 999)

    each =
      for a <- 0..1,
          b <- 0..2,
          do: Nx.to_number(Nx.Random.randint_split(keys[a][b], low[b][a], 999))

    assert {drawn.vectorized_axes, Nx.to_flat_list(drawn)} == {[a: 2, b: 3], each}
  end

  test "literal bounds inside defn round as they do in Nx.Random", %{key: key} do
    for type <- @floats, key <- [key, Nx.vectorize(Nx.Random.split(key), :a)] do
      opts = [shape: {200}, type: type]
      assert_same(Migrated.literals(key, opts), Original.literals(key, opts))
    end

    assert_same(Migrated.integers(), Original.integers())
  end

  # Nx.Random's last bit can depend on how they are written, since Nx folds constants.
  test "other literals and expressions give what Nx.Random does for their values", %{key: key} do
    for type <- @floats do
      {opts, x} = {[shape: {200}, type: type], Nx.tensor(1.37, type: type)}
      {a, b, c, d, e, f, g} = Original.parameters(x)
      rounded = fn pair -> pair |> Tuple.to_list() |> Enum.map(&Nx.as_type(&1, type)) end
      draw = &apply(Nx.Random, &1, [key | rounded.(&2)] ++ [opts])
      uniforms = Enum.map([a, b, c], &draw.(:uniform_split, &1))
      normals = Enum.map([d, e, f, g], &draw.(:normal_split, &1))
      assert_same(Migrated.expressions(key, x, opts), List.to_tuple(uniforms ++ normals))
    end
  end

  test "while, if and grad", %{key: key} do
    assert inspect(Nx.Defn.debug_expr_apply(&Migrated.integers/0, [])) =~ "runtime_call"
    x = Nx.tensor([0.5, 1.5, 2.5, 3.5])
    assert_same(Migrated.walk(key), Original.walk(key))
    assert_same(Migrated.gradients(key, x), Original.gradients(key, x))
  end

  test "what Nx.Random refuses is refused", %{key: key} do
    for {name, args} <- [
          uniform: [Nx.u32([1, 2, 3])],
          uniform: [Nx.s32([1, 2])],
          uniform: [key, [type: :s32]],
          uniform: [key, [size: 3]],
          randint: [key, 0, 5, [type: :f32]],
          choice: [key, Nx.iota({3}), [samples: 4, replace: false]],
          choice: [key, Nx.iota({3}), Nx.tensor([0.5, 0.5])],
          multivariate_normal: [key, Nx.iota({2}), Nx.eye(3)],
          multivariate_normal: [key, Nx.iota({2}), Nx.eye(2), [method: :lu]]
        ],
        module <- [Nx.Random, Dlrand.Nx] do
      assert_raise ArgumentError, fn -> apply(module, name, args) end
    end
  end

  defp both(name, args, opts \\ nil) do
    same(name, args, opts)
    same(:"#{name}_split", args, opts)
  end

  # Nx.Random draws from parameters that are no law's.
  defp only_unchecked(name, args, opts) do
    assert_raise ArgumentError, ~r/check: false/, fn -> apply(Dlrand.Nx, name, args ++ [opts]) end
    both(name, args, [check: false] ++ opts)
  end

  # Eagerly, and compiled with the arguments as inputs.
  defp same(name, args, opts \\ nil) do
    call = fn module, inputs ->
      opts = if opts && module == Nx.Random, do: Keyword.delete(opts, :check), else: opts
      apply(module, name, Tuple.to_list(inputs) ++ if(opts, do: [opts], else: []))
    end

    inputs = List.to_tuple(args)
    expected = call.(Nx.Random, inputs)
    context = "#{name} #{inspect(args)} #{inspect(opts)}"
    near? = "#{name}" =~ ~r/normal|gumbel/
    assert_same(call.(Dlrand.Nx, inputs), expected, near?, context)

    assert_same(
      Nx.Defn.jit_apply(&call.(Dlrand.Nx, &1), [inputs]),
      expected,
      near?,
      "in jit, " <> context
    )
  end

  defp assert_same(ours, theirs, near? \\ true, context \\ "")

  defp assert_same(ours, theirs, near?, context) when is_tuple(theirs) do
    assert tuple_size(ours) == tuple_size(theirs)

    for i <- 0..(tuple_size(theirs) - 1),
        do: assert_same(elem(ours, i), elem(theirs, i), near?, "#{context} [#{i}]")
  end

  defp assert_same(ours, theirs, near?, context) do
    form = &{context, &1.type, &1.shape, &1.names, &1.vectorized_axes}
    assert form.(ours) == form.(theirs)

    # Nx's float64 transforms call the C library's logarithm.
    if near? and theirs.type == {:f, 64} do
      for {a, b} <- Enum.zip(Nx.to_flat_list(ours), Nx.to_flat_list(theirs)),
          do: assert_in_delta(a, b, 1.0e-14 * max(1, abs(b)), context)
    else
      assert {context, Nx.to_binary(ours)} == {context, Nx.to_binary(theirs)}
    end
  end
end
