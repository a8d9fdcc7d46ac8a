package reports

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/truedigits/truedigits/reports/internal/number"
	"github.com/truedigits/truedigits/reports/internal/words"
	"github.com/truedigits/truedigits/verify"
)

var (
	numberType    = reflect.TypeFor[verify.Number]()
	lossType      = reflect.TypeFor[verify.Loss]()
	enclosureType = reflect.TypeFor[verify.Enclosure]()
)

// field is a field of a struct as JSON has it.
type field struct {
	reflect.StructField
	key string
	// required is false for a field that may be left out when empty, and for a
	// Number, which is then undefined. Only such fields can be added to a schema.
	required bool
}

// jsonFields lists the fields of a struct type, those of embedded structs included.
func jsonFields(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key != "" && key != "-" {
			fields = append(fields, field{f, key, !strings.Contains(options, "omit") && f.Type != numberType})
		}
	}
	return fields
}

// fault is something wrong at a place in the findings.
type fault struct{ path, what string }

func (f *fault) Error() string { return strings.TrimPrefix(f.path, ".") + " " + f.what }

// walker visits findings side by side with the JSON that they were read from.
type walker struct {
	// visit is given each value, and the JSON at that place or nil.
	visit  func(v reflect.Value, saved any, required bool) (problem string)
	fields map[reflect.Type][]field
}

func walk(findings verify.Findings, saved any, visit func(reflect.Value, any, bool) string) error {
	w := walker{visit, map[reflect.Type][]field{}}
	if f := w.walk(reflect.ValueOf(findings), saved, true); f != nil {
		return f
	}
	return nil
}

func (w walker) walk(v reflect.Value, saved any, required bool) *fault {
	if problem := w.visit(v, saved, required); problem != "" {
		return &fault{what: problem}
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return w.walk(v.Elem(), saved, required)
		}
	case reflect.Slice:
		items, _ := saved.([]any)
		for i := range v.Len() {
			var item any
			if i < len(items) {
				item = items[i]
			}
			if f := w.walk(v.Index(i), item, v.Type().Elem() != numberType); f != nil {
				return &fault{fmt.Sprintf("[%d]%s", i, f.path), f.what}
			}
		}
	case reflect.Struct:
		if w.fields[v.Type()] == nil {
			w.fields[v.Type()] = jsonFields(v.Type())
		}
		object, _ := saved.(map[string]any)
		for _, field := range w.fields[v.Type()] {
			if f := w.walk(v.FieldByIndex(field.Index), object[field.key], field.required && object != nil); f != nil {
				return &fault{"." + field.key + f.path, f.what}
			}
		}
	}
	return nil
}

// checkEnclosures refuses an enclosure that is not two decimal numbers. The zero
// Enclosure stands for one that is absent.
func checkEnclosures(findings verify.Findings) error {
	return walk(findings, nil, func(v reflect.Value, _ any, _ bool) string {
		if v.Type() != enclosureType || v.IsZero() {
			return ""
		}
		e := v.Interface().(verify.Enclosure)
		if _, ok := number.ParseDecimal(e.Mid); !ok {
			return "has the midpoint " + words.Excerpt(e.Mid) + ", which is not a decimal number"
		}
		if rad, ok := number.ParseDecimal(e.Rad); !ok || rad.Mantissa < 0 {
			return "has the radius " + words.Excerpt(e.Rad) + ", which is not a decimal number of 0 or more"
		}
		return ""
	})
}

// checkPresent refuses findings whose JSON lacks a required field, and makes the
// Numbers that it lacks undefined: left at zero they would claim no error.
func checkPresent(findings verify.Findings, saved any) error {
	return walk(findings, saved, func(v reflect.Value, saved any, required bool) string {
		switch {
		case saved != nil, v.Type() == lossType:
		case v.Type() == numberType:
			v.SetFloat(float64(number.Undefined))
		case required && v.Kind() != reflect.Pointer && v.Kind() != reflect.Slice && v.Kind() != reflect.Map:
			return "is missing"
		}
		return ""
	})
}
