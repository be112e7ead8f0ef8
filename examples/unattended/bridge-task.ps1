# Registers a scheduled task that runs the bridge from this user's logon, and starts it again within a minute of its
# ending. Run it once in PowerShell, as an administrator, with Posewire installed by npm install --global:
#   .\bridge-task.ps1 -Url http://192.168.1.20:8787
# If the service has a token, set the user's environment variable POSEWIRE_TOKEN to it. Have Windows log this user on
# by itself, and never sleep. To remove the task: Unregister-ScheduledTask "Posewire bridge"
param([string] $Url = "http://127.0.0.1:8787")

$action = New-ScheduledTaskAction -Execute (Get-Command posewire-bridge.cmd).Source -Argument "--url $Url"
# A task is not restarted for its exit code, so it is tried every minute, and ignored while it runs.
$triggers = @(
  New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME
  New-ScheduledTaskTrigger -Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Minutes 1)
)
$settings = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -ExecutionTimeLimit ([TimeSpan]::Zero) `
  -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
Register-ScheduledTask -TaskName "Posewire bridge" -Action $action -Trigger $triggers -Settings $settings -Force
