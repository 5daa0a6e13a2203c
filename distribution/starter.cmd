@echo off
setlocal DisableDelayedExpansion
title Cancer Classifier
rem No brackets and no change of folder here: the path may hold brackets, or be a network share.
set "here=%~dp0"
if not "%here:~{longest_folder},1%"=="" goto too_deep
if not exist "%here%program\python.exe" goto still_zipped
"%here%program\python.exe" -c "from classifier.ui.launcher import main; main()" %*
if "%errorlevel%"=="0" exit /b 0
echo.
echo Cancer Classifier has stopped. If it never opened, see "Read me.txt".
goto wait

:too_deep
echo This folder's path is too long for Windows.
echo Extract the zip again to a shorter one, such as your Desktop, and start it there.
goto wait

:still_zipped
echo The zip has to be extracted first.
echo Right-click it, choose "Extract All", and start Cancer Classifier in the new folder.

:wait
pause
exit /b 1
