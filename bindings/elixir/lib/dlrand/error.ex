defmodule Dlrand.Error do
  @moduledoc """
  A call that was well formed, but was refused by a check or failed on a device.
  Bad input raises `ArgumentError` instead.
  """

  defexception [:reason, :message]

  @type t :: %__MODULE__{
          reason: :nondeterministic | :key_reused | :no_device | :device_fault,
          message: String.t()
        }
end
