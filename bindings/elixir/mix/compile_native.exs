defmodule Mix.Tasks.Compile.DlrandNative do
  @moduledoc false
  # Builds libdlrand, its plugins and the NIF with CMake, and puts them in the application's priv/.

  use Mix.Task.Compiler

  @source Path.expand("..", __DIR__)
  # CMake reads these only once, so a change starts the build afresh.
  @settings ~w(CC CFLAGS CMAKE_BUILD_TYPE DLRAND_SKIPPED_PLUGINS)

  @impl true
  def run(_args) do
    prebuilt = prebuilt()
    configure(prebuilt)
    jobs = System.get_env("CMAKE_BUILD_PARALLEL_LEVEL", "#{System.schedulers_online()}")
    cmake(["--build", build_dir(), "--parallel", jobs])

    libraries = Path.join(prebuilt || Path.join(build_dir(), "dlrand"), "lib")
    names = libraries |> File.ls!() |> Enum.filter(&(&1 =~ ~r/^libdlrand(\.so\.0|_\w+\.so)$/))
    files = [Path.join(build_dir(), "dlrand_nif.so") | Enum.map(names, &Path.join(libraries, &1))]
    {if(install(files), do: :ok, else: :noop), []}
  end

  @impl true
  def clean do
    File.rm_rf!(build_dir())
    File.rm_rf!(priv_dir())
    :ok
  end

  defp build_dir, do: Path.join(Mix.Project.app_path(), "native")
  defp priv_dir, do: Path.join(Mix.Project.app_path(), "priv")

  defp prebuilt do
    case System.get_env("DLRAND_PREBUILT", "") do
      "" -> nil
      "/" <> _ = folder -> folder
      folder -> Mix.raise("DLRAND_PREBUILT is #{inspect(folder)}; it must be an absolute path")
    end
  end

  defp configure(prebuilt) do
    erts = Path.join([:code.root_dir(), "erts-#{:erlang.system_info(:version)}", "include"])
    args = ["-S", @source, "-DERTS_INCLUDE_DIR=#{erts}", "-DDLRAND_PREBUILT=#{prebuilt}"]
    stamp = Path.join(build_dir(), "settings")
    settings = inspect({build_dir(), args, Enum.map(@settings, &System.get_env/1)})

    if File.read(stamp) != {:ok, settings} do
      File.rm_rf!(build_dir())
      what = if prebuilt, do: "the NIF", else: "libdlrand and the NIF, which takes some minutes"
      Mix.shell().info("Compiling #{what}")
      cmake(args ++ ["-B", build_dir()])
      File.write!(stamp, settings)
    end
  end

  defp cmake(args) do
    System.find_executable("cmake") ||
      Mix.raise("dlrand needs CMake 3.21 or later, a C compiler and DLPack's header to build")

    case System.cmd("cmake", args, stderr_to_stdout: true) do
      {_output, 0} -> :ok
      {output, _status} -> Mix.raise("dlrand's C code could not be built:\n\n#{output}")
    end
  end

  # Returns whether anything changed. A running VM may have the old files mapped, so each is
  # replaced, never written over.
  defp install(files) do
    File.mkdir_p!(priv_dir())
    stale = File.ls!(priv_dir()) -- Enum.map(files, &Path.basename/1)
    Enum.each(stale, &File.rm!(Path.join(priv_dir(), &1)))

    changed =
      for file <- files,
          target = Path.join(priv_dir(), Path.basename(file)),
          File.read(target) != {:ok, File.read!(file)} do
        File.cp!(file, target <> ".new")
        File.rename!(target <> ".new", target)
      end

    stale != [] or changed != []
  end
end
