defmodule Dlrand.Test.Reloading do
  @moduledoc false
  # Runs in a VM of its own, since it replaces the NIF's module.

  alias Dlrand.{Native, Rng}

  @doc "Returns what an Rng, the default Rng and a setting give after the module was replaced."
  def replace(how) do
    rng = Rng.new(5)
    Dlrand.manual_seed(6)
    Dlrand.use_deterministic_algorithms(true)
    before = [Dlrand.bits(rng), Dlrand.bits(Dlrand.default_rng())]
    Enum.each(1..3, fn _ -> load_again(how) end)
    :erlang.garbage_collect()
    rng = if how == :unload, do: Rng.new(7), else: rng
    later = [Dlrand.bits(rng), Dlrand.bits(Dlrand.default_rng())]
    {before, later, Dlrand.get_deterministic_debug_mode(), warning()}
  end

  defp warning do
    Dlrand.set_deterministic_debug_mode(:warn)
    Native.rng_next_key(Rng.new().handle)
  end

  defp load_again(:reload) do
    {:module, Native} = :code.load_file(Native)
    :code.purge(Native)
  end

  defp load_again(:unload) do
    :code.delete(Native)
    :code.purge(Native)
    {:module, Native} = :code.ensure_loaded(Native)
  end

  # As a release upgrade does: the new version's libraries are other files.
  defp load_again({:upgrade, folder}) do
    app = Path.join(folder, "dlrand-#{System.unique_integer([:positive])}")
    File.mkdir_p!(app)

    for part <- ["ebin", "priv"],
        do: File.cp_r!(Application.app_dir(:dlrand, part), Path.join(app, part))

    true = :code.replace_path(:dlrand, to_charlist(Path.join(app, "ebin")))
    load_again(:reload)
    true = File.read!("/proc/self/maps") =~ Path.join(app, "priv/dlrand_nif.so")
  end
end
