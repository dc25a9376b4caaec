defmodule Dlrand.Nx.CustomCall do
  @moduledoc false
  # A draw as an XLA custom call, which fills EXLA's own buffer. bindings/xla/handler.c has the
  # handler, and the form of its operands and attribute. The NIF's xla.c adds the split.

  require Logger

  alias Dlrand.{Argument, Draw, Native, Op, Params, Shape, Tensor}
  alias Dlrand.Nx.Call

  @compile {:no_warn_undefined, [EXLA.Client, EXLA.NIF]}
  @dialyzer {:no_unknown, [host_is_default?: 0]}

  @enforce_keys [:attributes, :operand_types]
  defstruct @enforce_keys

  @version 1
  @generators %{philox: 0, nx: 2, chacha20: 3}
  @kinds %{integer: 1, unsigned: 2, real: 3, tensor: 4, string: 5, none: 6}
  @flags [inclusive: 1, independent: 2]
  @check_flags [replay: 1, check: 4, allow_inexact: 8]
  @max_params 8
  @max_rank 32
  @most_with_split 1024
  @signed Range.new(-(2 ** 63), 2 ** 63 - 1)
  @unsigned Range.new(0, 2 ** 64 - 1)
  @special_floats %{infinity: 0x7FF0, neg_infinity: 0xFFF0, nan: 0x7FF8}

  @doc "Whether EXLA is tracing for the host, where the handler can serve this draw."
  @spec serves?(Call.plan()) :: boolean
  def serves?(plan) do
    Nx.Defn.Compiler.current() == EXLA and plan[:opts][:backend] in [nil, :cpu] and
      Application.get_env(:dlrand_nx, :custom_call, true) and host_is_default?() and registered?()
  end

  @spec call(Call.plan(), [Nx.Tensor.t()]) :: Nx.Tensor.t()
  def call(plan, tensors) do
    {attribute, operands} = pack(plan, tensors)
    result = block([call: attribute], operands, plan[:template])
    # Nx ties a block of constants to the outermost scope, which a loop's body could not use.
    if Enum.any?(operands, &scoped?(elem(&1, 0))),
      do: result,
      else: put_in(result.data.context, nil)
  end

  @doc """
  Whether `split_and_call/3` serves this draw. The next key then waits for the values, even if they
  are not used, so it is only for few of them.
  """
  @spec splits?(Call.plan(), Nx.Tensor.t()) :: boolean
  def splits?(plan, key) do
    tuple_size(plan[:key_shape]) == 1 and Nx.size(plan[:template]) <= @most_with_split and
      serves?(plan) and scoped?(key)
  end

  @doc "In one call: splits the key in two, and gives the draw from child 1, and child 0."
  @spec split_and_call(Call.plan(), Call.plan(), [Nx.Tensor.t()]) ::
          {Nx.Tensor.t(), Nx.Tensor.t()}
  def split_and_call(split_plan, plan, [key | _] = tensors) do
    {split, _key} = pack(split_plan, [key])
    {attribute, operands} = pack(plan, tensors)
    block([call: attribute, split: split], operands, {plan[:template], Nx.to_template(key)})
  end

  defp scoped?(tensor), do: Nx.Defn.Expr.tensor(tensor).data.context != nil

  # {the attribute, each operand with its type}
  defp pack(plan, [key | inputs]) do
    op = Op.fetch!(plan[:op])
    given = Enum.zip_with(plan[:inputs], inputs, fn {name, form}, t -> {name, {form, t}} end)
    stand_ins = for {name, {form, _}} <- given, do: {name, stand_in(form)}
    params = Params.read!(op, stand_ins ++ plan[:opts])
    forms = for {name, value} <- params, do: form(given[name] || value)
    box = box(op, params, given[:offset], plan)
    key = Nx.reshape(key, plan[:key_shape])
    operands = [{key, key.type}] ++ Enum.flat_map(forms, & &1.operands) ++ box

    attribute =
      [@version, op.code, @generators[plan[:generator]]] ++
        [flags(@flags, plan[:opts]), flags(@check_flags, plan[:opts])] ++
        [0, length(box), 0, length(operands)] ++
        padded(Enum.map(forms, &@kinds[&1.kind])) ++
        List.duplicate(-1, @max_params) ++
        padded(Enum.map(forms, &if(&1.operands == [], do: 1, else: 0))) ++
        padded(Enum.map(forms, & &1.bits)) ++ List.duplicate(0, @max_rank)

    {attribute, operands}
  end

  # EXLA cannot compile a block's default if that calls the host, so this one only gives the shape.
  defp block(attributes, operands, template) do
    {tensors, types} = Enum.unzip(operands)
    struct = %__MODULE__{attributes: attributes, operand_types: types}
    tensors = Enum.map(tensors, &Nx.Defn.Expr.tensor/1)
    default = fn [key | _] -> Nx.runtime_call(template, key, &refuse/2) end
    Nx.block(struct, tensors, template, with_arity(default, length(tensors)))
  end

  for count <- 1..(@max_params + 2) do
    tensors = Macro.generate_arguments(count, __MODULE__)

    defp with_arity(fun, unquote(count)),
      do: fn _struct, unquote_splicing(tensors) -> fun.(unquote(tensors)) end
  end

  @spec refuse(Nx.Tensor.t(), keyword) :: no_return
  defp refuse(_key, _opts),
    do: raise(ArgumentError, "a draw that was traced for EXLA can run only under EXLA")

  defp stand_in(:number), do: 1
  defp stand_in(:tuple), do: nil

  # Only its last extent is read, for the number of weights.
  defp stand_in(shape) do
    count = if shape == {}, do: 0, else: Shape.last(shape)
    %Tensor{data: <<>>, dtype: :uint8, shape: {0, count}}
  end

  # An operand costs XLA time in every call. Nx keeps a constant's value unrounded.
  defp form({:number, %{data: %Nx.Defn.Expr{op: :constant, args: [value]}, type: type}})
       when is_number(value),
       do: value |> Nx.tensor(type: type, backend: Nx.BinaryBackend) |> Nx.to_number() |> form()

  defp form({:number, %{type: {:u, _}} = tensor}), do: operand(:unsigned, tensor, {:u, 64})
  defp form({:number, %{type: {:s, _}} = tensor}), do: operand(:integer, tensor, {:s, 64})
  defp form({:number, tensor}), do: operand(:real, tensor, {:f, 64})
  defp form({shape, tensor}), do: operand(:tensor, Nx.reshape(tensor, shape), tensor.type)
  defp form(nil), do: inline(:none, <<0::64>>)
  defp form(value) when is_float(value), do: inline(:real, <<value::float-64>>)
  defp form(value) when is_atom(value), do: inline(:real, <<@special_floats[value]::16, 0::48>>)
  defp form(value) when value in @signed, do: inline(:integer, <<value::64>>)
  defp form(value) when value in @unsigned, do: inline(:unsigned, <<value::64>>)

  defp form(text) when is_binary(text) do
    bytes = <<byte_size(text)::native-32, text::binary, 0::32>>
    operand(:string, Nx.from_binary(bytes, :u8, backend: Nx.BinaryBackend), {:u, 8})
  end

  defp form(value), do: Argument.refuse!("an integer", "from -2^63 to 2^64 - 1", value)

  defp operand(kind, tensor, type), do: %{kind: kind, bits: 0, operands: [{tensor, type}]}
  defp inline(kind, <<bits::signed-64>>), do: %{kind: kind, bits: bits, operands: []}

  defp box(op, params, offset, plan) do
    batch_rank = tuple_size(plan[:key_shape]) - 1
    extents = plan[:template].shape |> Tuple.to_list() |> Enum.drop(batch_rank)
    shape = extents |> Enum.drop(-op.event_rank) |> List.to_tuple()
    zeros = &Tuple.duplicate(0, &1)
    opts = if offset, do: [offset: zeros.(Nx.size(elem(offset, 1)))], else: []

    case Draw.shard(op, params, opts ++ plan[:opts]) do
      nil ->
        []

      {^shape, nil} ->
        []

      {global, nil} ->
        raise ArgumentError,
              "the shape #{inspect(shape)} is part of #{inspect(global)}, and so needs an offset"

      {{}, {}} when shape == {} ->
        []

      {global, start}
      when tuple_size(global) == tuple_size(shape) and tuple_size(start) == tuple_size(shape) ->
        row = &Nx.tensor(Tuple.to_list(&1), type: :s64, backend: Nx.BinaryBackend)
        start = if offset, do: offset |> elem(1) |> Nx.flatten(), else: row.(start)
        [{[row.(global), Nx.as_type(start, :s64)] |> Nx.stack() |> Nx.new_axis(-1), {:s, 64}}]

      {global, start} ->
        raise ArgumentError,
              "global_shape is #{inspect(global)} and offset has #{tuple_size(start)} entries; " <>
                "each needs one for each axis of #{inspect(shape)}"
    end
  end

  defp flags(table, opts) do
    Enum.sum(
      for {name, bit} <- table do
        usual = name == :check
        value = Keyword.get(opts, name, usual)
        is_boolean(value) || Argument.refuse!(name, "true or false", value)
        if value == usual, do: 0, else: bit
      end
    )
  end

  defp padded(values), do: values ++ List.duplicate(0, @max_params - length(values))

  # A trace does not know its client, so the default one stands for it.
  defp host_is_default?, do: EXLA.Client.fetch!(EXLA.Client.default_name()).platform == :host

  defp registered? do
    with nil <- :persistent_term.get(__MODULE__, nil) do
      outcome = register()
      :persistent_term.put(__MODULE__, outcome)
      outcome
    end
  end

  defp register do
    case Native.register_with_xla(Application.app_dir(:exla, "priv/libexla.so")) do
      {:ok, _} ->
        true

      {:error, _reason, message} ->
        Logger.warning("Under EXLA, dlrand's draws will pass through the BEAM: #{message}")
        false
    end
  end
end

if Code.ensure_loaded?(EXLA.CustomCall) do
  defimpl EXLA.CustomCall, for: Dlrand.Nx.CustomCall do
    @impl true
    def call(block, _out, _args, %{platform: :host}) do
      {:ok,
       %EXLA.CustomCall.Spec{
         call_target_name: "dlrand_draw",
         attributes:
           for(
             {name, words} <- block.attributes,
             do: {"#{name}", "array<i64: #{Enum.join(words, ", ")}>"}
           ),
         operand_element_types: block.operand_types
       }}
    end

    def call(_block, _out, _args, %{platform: platform}) do
      raise ArgumentError,
            "the draws were traced for EXLA's default client, the host, but are compiled for " <>
              "#{platform}; set `config :dlrand_nx, custom_call: false`"
    end
  end
end
