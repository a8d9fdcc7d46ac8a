package memory

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// free returns the bytes that this process can still take: the least of what the machine,
// its control groups (containers, batch jobs) and the limits of ulimit leave.
func free() float64 {
	room := 1024 * numberAfter("/proc/meminfo", "MemAvailable:", math.Inf(1))
	room = min(room, limitOn(unix.RLIMIT_AS)-1024*numberAfter("/proc/self/status", "VmSize:", 0))
	room = min(room, limitOn(unix.RLIMIT_DATA)-1024*numberAfter("/proc/self/status", "VmData:", 0))
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		line = strings.TrimSpace(line)
		if group, ok := strings.CutPrefix(line, "0::"); ok {
			room = min(room, freeInGroup("/sys/fs/cgroup", group, "memory.max", "anon"))
		} else if _, group, ok := strings.Cut(line, ":memory:"); ok {
			room = min(room, freeInGroup("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes", "total_rss"))
		}
	}
	return max(room, 0)
}

// freeInGroup returns the least room in a control group and those above it.
// The page cache does not count as used, since it gives way.
func freeInGroup(root, group, limitFile, usedKey string) float64 {
	room := math.Inf(1)
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		limit := numberAfter(path.Join(root, group, limitFile), "", math.Inf(1))
		room = min(room, limit-numberAfter(path.Join(root, group, "memory.stat"), usedKey+" ", 0))
		if group == "/" {
			return room
		}
	}
}

// numberAfter returns the number on the line of file that begins with key, or else fallback.
func numberAfter(file, key string, fallback float64) float64 {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			if x, err := strconv.ParseFloat(word, 64); err == nil {
				return x
			}
		}
	}
	return fallback
}
