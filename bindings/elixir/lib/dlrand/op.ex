defmodule Dlrand.Op do
  @moduledoc false
  # The library's op table, read as this module compiles, so that names and defaults have one home.

  alias Dlrand.{Argument, Native}

  @external_resource Path.join(Mix.Project.app_path(), "priv/dlrand_nif.so")

  @enforce_keys [:name, :code, :dtype, :writes_keys, :event_rank, :flags, :params, :options]
  defstruct @enforce_keys

  @type param :: %{
          name: atom,
          class: :real | :integer | :string,
          dtype: :output | :float32 | nil,
          scalar: boolean,
          tensor: boolean,
          optional: boolean,
          event_rank: 0..2,
          default: number | boolean | nil
        }

  @type t :: %__MODULE__{
          name: atom,
          code: pos_integer,
          dtype: Dlrand.Tensor.dtype(),
          writes_keys: boolean,
          event_rank: 0..1,
          flags: [:inclusive | :independent],
          params: [param],
          options: [atom]
        }

  common = ~w(shape global_shape offset backend replay check allow_inexact broadcast_keys)a

  read_default = fn
    %{default: nil} = param -> param
    %{name: :replace, default: text} = param -> %{param | default: text == "1"}
    %{class: :integer, default: text} = param -> %{param | default: String.to_integer(text)}
    %{class: :real, default: text} = param -> %{param | default: elem(Float.parse(text), 0)}
  end

  @rows (for row <- Native.op_table() do
           dtype = if row.writes_keys, do: [], else: [:dtype]
           options = Enum.map(row.params, & &1.name) ++ row.flags ++ dtype ++ common
           params = Enum.map(row.params, read_default)
           Map.merge(row, %{__struct__: __MODULE__, params: params, options: options})
         end)

  @doc "The ops that write values, and not keys."
  @spec samplers() :: [t]
  def samplers, do: unquote(Macro.escape(Enum.reject(@rows, & &1.writes_keys)))

  @spec fetch!(term) :: t
  for row <- @rows do
    def fetch!(unquote(row.name)), do: unquote(Macro.escape(row))
  end

  def fetch!(name), do: Argument.refuse!(:op, "one of Dlrand.ops()", name)

  @doc "The parameter that a function takes in place of a shape, if it has one."
  @spec subject(t) :: atom | nil
  def subject(%__MODULE__{name: :permutation}), do: :n
  def subject(%__MODULE__{params: [%{dtype: dtype, name: name} | _]}) when dtype != nil, do: name
  def subject(%__MODULE__{}), do: nil
end
