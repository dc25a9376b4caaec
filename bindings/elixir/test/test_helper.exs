Dlrand.Test.Devices.report_absent()
ExUnit.start()
