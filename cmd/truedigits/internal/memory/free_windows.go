package memory

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

// memoryStatus is Windows' MEMORYSTATUSEX.
type memoryStatus struct {
	length          uint32
	_               uint32 // the load in percent
	_, physical     uint64 // each pair is the total, and what is available of it
	_, commit       uint64
	_, addressSpace uint64
	_               uint64
}

// free returns the bytes that this process can still take: the least of what the machine's memory,
// the commit limit and the address space leave.
func free() float64 {
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if query.Find() != nil {
		return math.Inf(1)
	}
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return math.Inf(1)
	}
	return float64(min(status.physical, status.commit, status.addressSpace))
}
