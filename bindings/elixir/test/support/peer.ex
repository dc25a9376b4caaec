defmodule Dlrand.Test.Peer do
  @moduledoc false
  # Another VM with this one's code, reached over its standard input and output.

  def start(flags \\ [], env \\ []) do
    paths = for app <- [:elixir, :logger, :dlrand], do: [~c"-pa", :code.lib_dir(app) ++ ~c"/ebin"]
    args = Enum.map(flags, &to_charlist/1) ++ Enum.concat(paths)
    env = for {name, value} <- env, do: {to_charlist(name), to_charlist(value)}
    {:ok, peer, _node} = :peer.start_link(%{connection: :standard_io, args: args, env: env})
    peer
  end

  def call(peer, module, function, args), do: :peer.call(peer, module, function, args, 50_000)
end
