package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableControlCodes asks the console to obey ANSI codes, which old ones print as text.
func enableControlCodes(terminal *os.File) bool {
	console := windows.Handle(terminal.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
