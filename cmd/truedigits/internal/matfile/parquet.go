package matfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const (
	parquetMagic = "PAR1"
	// mostDecimalPlaces is far more than the 76 of the widest decimal that Arrow has.
	mostDecimalPlaces = 1000
)

// parquetReader reads the columns in use of a Parquet file, one after the other.
type parquetReader struct {
	*reader
	file *parquet.File
	grid *grid
	// halves has the names of the float16 columns, which the library takes for bytes.
	halves map[string]bool
}

func (r *reader) readParquet() (g *grid, err error) {
	defer recoverAsDamage("Parquet file", &err)
	p := &parquetReader{reader: r}
	if err := p.open(); err != nil {
		return nil, err
	}
	r.note("Parquet")
	if err := p.chooseColumns(); err != nil {
		return nil, err
	}
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	g = p.grid
	g.values = make([]float64, g.rows*g.cols)
	for k, j := range g.stored {
		if err := p.readColumn(k, j); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (p *parquetReader) open() error {
	file, err := p.src.randomAccess(p.Limits)
	if err != nil {
		return err
	}
	if err := checkFooter(file); err != nil {
		return damaged("Parquet file", err)
	}
	p.file, err = parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	return damaged("Parquet file", err)
}

func (p *parquetReader) chooseColumns() error {
	fields := p.file.Root().Columns()
	if p.file.NumRows() <= 0 || len(fields) == 0 {
		return errors.New("the table is empty; check the step that wrote it")
	}
	g := &grid{rows: int(min(p.file.NumRows(), ceiling)), dtype: Integer}
	p.grid = g
	g.roles = make([]role, len(fields))
	g.text, g.levels = map[int]string{}, map[int]*levels{}
	p.halves = map[string]bool{}
	for _, e := range p.file.Metadata().Schema {
		_, p.halves[e.Name] = e.LogicalType.Value.(*format.Float16Type)
	}
	index := p.pandasIndex()
	for j, field := range fields {
		g.names = append(g.names, printable(field.Name()))
		if what := p.notNumbers(field); what != "" {
			g.text[j] = "its values are " + what
		}
		if p.IndexColumn == "" && slices.Contains(index, any(field.Name())) || p.IndexColumn == "yes" && j == 0 {
			g.roles[j] = ignored
			p.note("index in %s left out", g.label(j))
		}
	}
	if err := p.assignRoles(g); err != nil {
		return err
	}
	g.stored = g.with(feature, target, weight, factor)
	g.cols = len(g.stored)
	for _, j := range g.stored {
		switch field := fields[j]; {
		case isNested(field) && g.roles[j] != feature:
			return fmt.Errorf("%s: %s, which are neither numbers nor labels; choose another column", g.label(j),
				g.text[j])
		case g.text[j] != "", g.roles[j] == factor && field.Type().Kind() == parquet.Boolean:
			g.levels[j] = &levels{hasWords: true}
		default:
			g.dtype = coarser(g.dtype, p.dtype(field))
		}
	}
	return p.checkText(&g.columns)
}

// pandasIndex returns the names of the columns in which pandas has saved its index, among other things.
func (p *parquetReader) pandasIndex() []any {
	var saved struct {
		Index []any `json:"index_columns"`
	}
	if text, ok := p.file.Lookup("pandas"); !ok || json.Unmarshal([]byte(text), &saved) != nil {
		return nil
	}
	return saved.Index
}

func isNested(c *parquet.Column) bool { return !c.Leaf() || c.Repeated() }

func (p *parquetReader) logicalType(c *parquet.Column) format.LogicalTypeValue {
	if p.halves[c.Name()] && c.Type().Kind() == parquet.FixedLenByteArray {
		return &format.Float16Type{}
	}
	if logical := c.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// notNumbers says what a column holds, or returns "" if it holds numbers.
func (p *parquetReader) notNumbers(c *parquet.Column) string {
	if isNested(c) {
		return "lists or records"
	}
	switch p.logicalType(c).(type) {
	case *format.IntType, *format.DecimalType, *format.Float16Type, *format.NullType:
		return ""
	case *format.DateType, *format.TimeType, *format.TimestampType:
		return "dates or times"
	}
	switch c.Type().Kind() {
	case parquet.Int96:
		return "dates or times"
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return "strings"
	}
	return ""
}

func (p *parquetReader) dtype(c *parquet.Column) DType {
	switch p.logicalType(c).(type) {
	case *format.Float16Type:
		return Float16
	case *format.DecimalType:
		return Float64
	}
	switch c.Type().Kind() {
	case parquet.Float:
		return Float32
	case parquet.Double:
		return Float64
	}
	return Integer
}

// coarser returns the type that limits the accuracy of a table with both.
func coarser(a, b DType) DType {
	order := []DType{Integer, Float64, Float32, Float16}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// readColumn reads column j of the file into column k of the grid.
func (p *parquetReader) readColumn(k, j int) error {
	g, field := p.grid, p.file.Root().Columns()[j]
	pages := field.Pages()
	defer pages.Close()
	if decimal, ok := p.logicalType(field).(*format.DecimalType); ok && uint32(decimal.Scale) > mostDecimalPlaces {
		return damaged("Parquet file", fmt.Errorf("a decimal has %d places", decimal.Scale))
	}
	convert := p.converter(field, g.levels[j])
	values, row := make([]parquet.Value, 1024), 0
	for p.ctx.Err() == nil {
		page, err := pages.ReadPage()
		if err == io.EOF && row == g.rows {
			return nil
		} else if err != nil {
			return damaged("Parquet file", err)
		}
		if page.NumValues() > int64(g.rows-row) {
			return damaged("Parquet file", errors.New("a column has more values than the table has rows"))
		}
		for in := page.Values(); err != io.EOF; {
			var n int
			n, err = in.ReadValues(values)
			if err != nil && err != io.EOF {
				return damaged("Parquet file", err)
			}
			for _, v := range values[:n] {
				x := number{value: math.NaN()}
				if !v.IsNull() {
					x = convert(v)
				} else if !p.DropMissing && (!p.AllowNonFinite || g.levels[j] != nil) {
					return fmt.Errorf("row %d, %s: the value is missing; "+
						"fill it in, or leave out such rows with --drop-missing",
						row+1, g.label(j))
				}
				g.set(row*g.cols+k, x)
				row++
			}
		}
		parquet.Release(page)
	}
	return p.ctx.Err()
}

// converter returns the function that gives the number in a value of the column, or its code among the levels.
func (p *parquetReader) converter(c *parquet.Column, l *levels) func(parquet.Value) number {
	kind := c.Type().Kind()
	switch {
	case l != nil && kind == parquet.Boolean:
		return func(v parquet.Value) number {
			return l.code(map[bool]string{false: "FALSE", true: "TRUE"}[v.Boolean()], number{})
		}
	case l != nil:
		return func(v parquet.Value) number { return l.code(printable(v.String()), number{}) }
	case kind == parquet.Double:
		return func(v parquet.Value) number { return number{value: v.Double()} }
	case kind == parquet.Float:
		return func(v parquet.Value) number { return number{value: float64(v.Float())} }
	}
	// The bytes of other numbers are those that an .npy file would have.
	e := element{'i', 8, binary.LittleEndian}
	switch kind {
	case parquet.Boolean:
		e.kind, e.size = 'b', 1
	case parquet.Int32:
		e.size = 4
	}
	switch logical := p.logicalType(c).(type) {
	case *format.DecimalType:
		return p.decimalConverter(int(logical.Scale))
	case *format.Float16Type:
		e.kind, e.size = 'f', 2
	case *format.IntType:
		if !logical.IsSigned {
			e.kind = 'u'
		}
	}
	var stored []byte
	return func(v parquet.Value) number {
		stored = v.AppendBytes(stored[:0])
		return p.decode(e, stored)
	}
}

// decimalConverter is converter for whole numbers, or their two's complement in bytes, over a power of ten.
func (p *parquetReader) decimalConverter(scale int) func(parquet.Value) number {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(v parquet.Value) number {
		n := new(big.Int)
		switch v.Kind() {
		case parquet.Int32:
			n.SetInt64(int64(v.Int32()))
		case parquet.Int64:
			n.SetInt64(v.Int64())
		default:
			digits := v.ByteArray()
			n.SetBytes(digits)
			if len(digits) > 0 && digits[0] >= 0x80 {
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
			}
		}
		return rounded(new(big.Rat).SetFrac(n, unit), p.Exact)
	}
}
