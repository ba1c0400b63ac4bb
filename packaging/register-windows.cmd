@echo off
rem Makes .nerdiag files open in the bundle that this script lies in, for the current user.
reg add HKCU\Software\Classes\.nerdiag /ve /d nerdiag.project /f
reg add HKCU\Software\Classes\nerdiag.project /ve /d "nerdiag project" /f
reg add HKCU\Software\Classes\nerdiag.project\DefaultIcon /ve /d "%~dp0nerdiag-app.exe,0" /f
reg add HKCU\Software\Classes\nerdiag.project\shell\open\command /ve /d "\"%~dp0nerdiag-app.exe\" \"%%1\"" /f
