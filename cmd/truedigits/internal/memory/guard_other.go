//go:build !linux

package memory

import "os"

// Guard has nothing to do here: macOS does not enforce ulimit -v, and Windows has none.
func Guard(func() <-chan os.Signal) (ran bool, status int, err error) { return false, 0, nil }
