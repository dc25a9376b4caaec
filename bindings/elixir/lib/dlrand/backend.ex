defmodule Dlrand.Backend do
  @moduledoc false
  # Backends that are chosen by name.

  alias Dlrand.{Argument, Native}

  @spec name!(term) :: String.t() | :default
  def name!(name) when name in [nil, :cpu, "cpu", "cpu:0"], do: :default
  def name!(name) when is_atom(name), do: Atom.to_string(name)
  def name!(name) when is_binary(name), do: name

  def name!(name),
    do: Argument.refuse!(:backend, ~s(a name such as :cpu or "cuda:1", or a path), name)

  @spec list() :: [Dlrand.plugin()]
  def list do
    for plugin <- Enum.sort(Native.unwrap!(Native.plugins())), do: describe(plugin, [])
  end

  defp describe(plugin, devices) do
    index = length(devices)

    case Native.device_name(plugin, index) do
      {:ok, name} ->
        device = %{backend: "#{plugin}:#{index}", name: Native.printable(name)}
        describe(plugin, devices ++ [device])

      {:error, :no_device, _message} when index > 0 ->
        %{name: plugin, devices: devices, problem: nil}

      {:error, _reason, message} ->
        %{name: plugin, devices: devices, problem: Native.printable(message)}
    end
  end
end
