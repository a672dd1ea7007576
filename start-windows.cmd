@echo off
rem Starts Hinter on Windows, by a double click. The first time, it fetches uv, which fetches Python
rem and Hinter's packages. All of that goes into one folder, and nothing else is changed.
setlocal
set "KEPT=%LOCALAPPDATA%\hinter-runtime"
set "UV_UNMANAGED_INSTALL=%KEPT%\uv"
set "UV_CACHE_DIR=%KEPT%\cache"
set "UV_PYTHON_INSTALL_DIR=%KEPT%\python"
set "UV_PROJECT_ENVIRONMENT=%KEPT%\env"
rem Some packages have no build for ARM, where Windows runs this Python by emulation.
set "WANTED_PYTHON=cpython-3.13-windows-x86_64"

if not exist "%~dp0pyproject.toml" goto not_unpacked
if exist "%KEPT%\uv\uv.exe" goto run
echo Setting Hinter up in "%KEPT%". This takes a few minutes, once.
powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/0.14.0/install.ps1 | iex"
if not exist "%KEPT%\uv\uv.exe" goto no_uv

:run
rem The dot keeps the folder's last backslash from escaping the quote.
"%KEPT%\uv\uv.exe" run --project "%~dp0." --managed-python --python %WANTED_PYTHON% --extra litert --extra openvino --extra virtual-camera hinter %*
if %errorlevel% equ 0 exit /b 0
goto failed

:not_unpacked
echo This file must stay in Hinter's folder. Unpack the whole ZIP first.
goto failed

:no_uv
echo Cannot fetch uv. Check the connection to the internet, and start again.

:failed
rem After a double click, the message would close with the console.
if "%~1"=="" pause
exit /b 1
