package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/memory"
)

// Limits bound what a file may ask for. A zero field has its default.
type Limits struct {
	Entries  int // rows × columns
	Digits   int // of one number in text
	Exponent int // the size of a decimal exponent in text
	Memory   memory.Limit
}

const (
	defaultEntries  = 200_000_000
	defaultDigits   = 10_000
	defaultExponent = 10_000

	// ceiling keeps every byte count that is derived from a limit within an int.
	ceiling = math.MaxInt / 32
	// exactEntryBytes is the memory of one exact entry of ordinary length.
	exactEntryBytes = 200
)

func (l *Limits) addFlags(flags *pflag.FlagSet) {
	flags.IntVar(&l.Entries, "max-entries", defaultEntries, "refuse a matrix of more than `N` entries")
	flags.IntVar(&l.Digits, "max-input-digits", defaultDigits, "refuse a number of more than `N` digits")
	flags.IntVar(&l.Exponent, "max-exponent", defaultExponent, "refuse a number whose exponent is beyond ±`N`")
	flags.Float64Var((*float64)(&l.Memory), "max-memory", 0,
		"refuse work that needs more than `GB` gigabytes (default: the free memory)")
}

func (l Limits) check() error {
	if l.Entries < 0 || l.Digits < 0 || l.Exponent < 0 || !(l.Memory >= 0) {
		return errors.New("--max-entries, --max-input-digits, --max-exponent and --max-memory must be positive")
	}
	return nil
}

func (l Limits) withDefaults() Limits {
	l.Entries = min(cmp.Or(l.Entries, defaultEntries), ceiling)
	l.Digits = min(cmp.Or(l.Digits, defaultDigits), ceiling)
	l.Exponent = min(cmp.Or(l.Exponent, defaultExponent), ceiling)
	return l
}

// checkShape refuses a declared shape that is past the limits, and returns its number of entries.
func (l Limits) checkShape(shape ...int) (int, error) {
	entries := 1.0
	for _, n := range shape {
		entries *= float64(max(n, 1))
	}
	if entries > float64(l.Entries) {
		return 0, fmt.Errorf("a %s matrix has %.4g entries, past the limit of %d; raise it with --max-entries",
			shapeText(shape), entries, l.Entries)
	}
	count := 1
	for _, n := range shape {
		count *= n
	}
	return count, l.Memory.Check("a "+shapeText(shape)+" matrix", 8*float64(count))
}

func (l Limits) tooManyEntries() error {
	return fmt.Errorf("the file goes past the limit of %d entries; raise it with --max-entries", l.Entries)
}

const (
	// smallUnpacked is the bytes that any file may unpack to.
	smallUnpacked = 1 << 25
	// mostPacking is well above what the XML of a sheet or the strings of a table pack by, and well below deflate's
	// 1000.
	mostPacking = 150
)

// checkUnpacked refuses a file whose parts a library would unpack to more than there is memory for or,
// unless --max-memory asks for it, to more than real data can.
func (l Limits) checkUnpacked(packed int64, unpacked float64) error {
	if l.Memory == 0 && unpacked > smallUnpacked && unpacked > mostPacking*float64(packed) {
		return fmt.Errorf("its %d bytes unpack to %.3g GB, past the limit of %d times its size; "+
			"if that is right, give --max-memory GB",
			packed, unpacked/1e9, mostPacking)
	}
	return l.Memory.Check("unpacking the file", 2*unpacked)
}
