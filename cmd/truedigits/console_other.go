//go:build !windows

package main

import "os"

func enableControlCodes(*os.File) bool { return true }
