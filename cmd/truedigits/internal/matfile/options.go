package matfile

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// TargetKind says whether a column is split off from the features, and what it may hold.
type TargetKind int

// The kinds of target.
const (
	NoTarget     TargetKind = iota
	NumberTarget            // a right-hand side
	LabelTarget             // classes: numbers or words
)

// Options say how to read a file. The zero value detects everything, and has the default limits.
// It takes one dense real matrix, and refuses anything else in one line.
type Options struct {
	// The program sets these.
	TargetKind     TargetKind
	ManyTargets    bool      // Target may list several
	Weights        string    // the column or the array with a weight for each row
	NoIntercept    bool      // the model has none, so the first factor has an indicator for every level, as in R
	AllowNonFinite bool      // let NaN and ±Inf through, and read a gap as NaN; Exact then has nil for them
	NamedRows      bool      // fill RowNames from the index, which may also be a first column of words
	AllowComplex   bool      // fill Imag
	AllowBatch     bool      // take a 3-D array as a batch of matrices
	KeepSparse     bool      // fill Table.Sparse for real float64 entries, without Keep, Factors or DropMissing
	KeepLong       bool      // fill Exact for long doubles, and for text with more digits than a float64 accounts for
	Stdin          io.Reader // what "-" reads; os.Stdin if nil

	// AddFlags binds the rest.
	Exact       bool
	Var         string
	Drop, Keep  []string
	Factors     []string
	DropMissing bool
	NumericOnly bool
	Target      string // a column's name or number, or another array; by default the last column
	Format      string
	Delimiter   string
	Decimal     string
	Header      string // "yes", "no" or ""
	IndexColumn string // "yes", "no" or ""
	Comments    string // "yes", "no" or ""
	SkipRows    int
	SkipFooter  int
	Features    int    // the columns of a LIBSVM file; by default its largest index
	ZeroBased   string // whether LIBSVM indices start at 0: "yes", "no" or ""
	Limits      Limits

	training *coding // set for a test file
}

var formatNames = []string{"csv", "literal", "mtx", "libsvm", "npy", "npz", "mat", "idx", "parquet", "xlsx",
	"safetensors"}

// AddFlags defines the flags that fill o, --exact-input among them. Set TargetKind first:
// --target is defined only if there is a target.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Exact, "exact-input", false,
		"take decimal text and large integers as exact, not as the nearest float64")
	flags.StringVar(&o.Var, "var", "", "the array `NAME` to read from an .npz, "+
		".mat or safetensors file that has several")
	flags.StringVar(&o.Var, "sheet", "", "the sheet `NAME` to read from an Excel workbook that has several")
	flags.StringArrayVar(&o.Drop, "drop", nil, "ignore the column `COL` (a name, or a number from 1); repeatable")
	flags.StringArrayVar(&o.Keep, "keep", nil, "use only the columns `COL,COL`, in that order; repeatable")
	flags.StringArrayVar(&o.Factors, "factor", nil,
		"code the categories in `COL` by indicators, as R does; COL=LEVEL names the baseline; repeatable")
	flags.BoolVar(&o.NumericOnly, "numeric-only", false, "leave out the columns that hold text, and say which")
	flags.BoolVar(&o.DropMissing, "drop-missing", false, "leave out the rows with a missing value, and say which")
	if o.TargetKind != NoTarget {
		flags.StringVar(&o.Target, "target", "",
			"the column `COL`, or the array, with the labels or right-hand side (default: the last column)")
	}
	flags.StringVar(&o.Format, "input-format", "",
		"the file's `FORMAT`: "+strings.Join(formatNames, ", ")+" (default: by its content)")
	flags.StringVar(&o.Delimiter, "delimiter", "",
		"the `SEP` between cells: comma, semicolon, tab, space or one character (default: detected)")
	flags.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: point or comma (default: detected)")
	flags.StringVar(&o.Header, "header", "", "whether the first row names the columns, `yes|no` (default: detected)")
	flags.StringVar(&o.IndexColumn, "index-column", "",
		"whether the first column names the rows, `yes|no` (default: detected)")
	flags.IntVar(&o.SkipRows, "skip-rows", 0, "skip the first `N` lines of a text file")
	flags.IntVar(&o.SkipFooter, "skip-footer", 0, "skip the last `N` lines of a text file that are not blank")
	flags.StringVar(&o.Comments, "comments", "",
		"whether lines that begin with #, %, ! or // are comments, `yes|no` (default: unless they have a row's cells)")
	flags.IntVar(&o.Features, "libsvm-features", 0, "a LIBSVM file has `N` features (default: its largest index)")
	flags.StringVar(&o.ZeroBased, "libsvm-zero-based", "",
		"whether LIBSVM indices start at 0, `yes|no` (default: if one is 0)")
	o.Limits.addFlags(flags)
}

// Matching returns the options for a test file that goes with train, which o read. Its factors get the same
// levels, --numeric-only leaves out the same columns, and a LIBSVM file gets the same features.
func (o Options) Matching(train *Table) Options {
	o.training = train.coding
	return o
}

// libsvmShape is what a LIBSVM file leaves unsaid.
type libsvmShape struct {
	features  int
	zeroBased bool
}

var (
	delimiterNames = map[byte]string{',': "comma", ';': "semicolon", '\t': "tab", ' ': "space", '|': "pipe"}
	decimalMarks   = map[string]byte{"": 0, "point": '.', "dot": '.', ".": '.', "comma": ',', ",": ','}
)

// delimiter returns the byte that --delimiter names, or 0.
func (o *Options) delimiter() byte {
	for b, name := range delimiterNames {
		if o.Delimiter == name {
			return b
		}
	}
	if o.Delimiter == `\t` {
		return '\t'
	}
	if d := o.Delimiter; len(d) == 1 && d[0] < 0x80 && !strings.Contains("0123456789.+-eE\"\r\n", d) {
		return d[0]
	}
	return 0
}

// check refuses flag values that mean nothing.
func (o *Options) check() error {
	for _, f := range [][2]string{
		{"header", o.Header}, {"index-column", o.IndexColumn}, {"comments", o.Comments}, {"libsvm-zero-based",
			o.ZeroBased},
	} {
		if f[1] != "" && f[1] != "yes" && f[1] != "no" {
			return fmt.Errorf("--%s takes yes or no, not %s", f[0], quote(f[1]))
		}
	}
	_, knownMark := decimalMarks[o.Decimal]
	switch {
	case o.Format != "" && !slices.Contains(formatNames, o.Format):
		return fmt.Errorf("--input-format takes one of %s, not %s", strings.Join(formatNames, ", "), quote(o.Format))
	case o.Delimiter != "" && o.delimiter() == 0:
		return fmt.Errorf("--delimiter takes comma, semicolon, tab, space or one character that numbers do not use, "+
			"not %s", quote(o.Delimiter))
	case !knownMark:
		return fmt.Errorf("--decimal takes point or comma, not %s", quote(o.Decimal))
	case o.SkipRows < 0 || o.SkipFooter < 0 || o.Features < 0:
		return fmt.Errorf("--skip-rows, --skip-footer and --libsvm-features cannot be negative")
	}
	return o.Limits.check()
}
