package reports

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/truedigits/truedigits/verify"
)

const schemaPath = "../docs/report.schema.json"

var update = flag.Bool("update", false, "write "+schemaPath+" anew from the types of the findings")

type object = map[string]any

// schemaMaker derives the JSON Schema from the types in the table of audits,
// with their doc comments as descriptions.
type schemaMaker struct {
	definitions object
	// comments has the keys "Type" and "Type.Field".
	comments map[string]string
	// constants lists the values that are declared for each string type.
	constants map[string][]string
}

func TestSchemaIsCurrent(t *testing.T) {
	m := schemaMaker{object{}, map[string]string{}, map[string][]string{}}
	m.readSources(t)
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	must(t, encoder.Encode(m.root()))
	if *update {
		must(t, os.WriteFile(schemaPath, want.Bytes(), 0o666))
	}
	got, _ := os.ReadFile(schemaPath)
	if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want.Bytes()) {
		t.Errorf("%s is stale: run make schema", schemaPath)
	}
}

func (m schemaMaker) root() object {
	names := slices.Sorted(maps.Keys(audits))
	var cases []object
	for _, name := range names {
		cases = append(cases, object{
			"if":   object{"properties": object{"audit": object{"const": name}}},
			"then": m.of(audits[name].findings),
		})
	}
	return object{
		"$schema": "https://json-schema.org/draft/2020-12/schema",
		"title":   "truedigits report",
		"description": "The findings of one audit. Fields may be added within a version of the schema; " +
			"none is removed or changes its meaning. A null number is undefined or not finite.",
		"type":       "object",
		"required":   []string{"schema", "audit"},
		"properties": object{"schema": object{"const": verify.Schema}, "audit": object{"enum": names}},
		"allOf":      cases,
		"$defs":      m.definitions,
	}
}

func (m schemaMaker) of(t reflect.Type) object {
	switch kind := t.Kind(); {
	case t == numberType:
		return object{"type": []string{"number", "null"}}
	case t == reflect.TypeFor[verify.Time]():
		return object{"anyOf": []object{{"type": "number"}, {"const": "inf"}}}
	case t == lossType:
		return object{"type": []string{"string", "null"}, "examples": m.constants[t.Name()]}
	case kind == reflect.Interface:
		return object{}
	case kind == reflect.Pointer:
		return object{"anyOf": []object{m.of(t.Elem()), {"type": "null"}}}
	case kind == reflect.Slice || kind == reflect.Array:
		return object{"type": []string{"array", "null"}, "items": m.of(t.Elem())}
	case kind == reflect.Map:
		return object{"type": []string{"object", "null"}, "additionalProperties": m.of(t.Elem())}
	case kind == reflect.Struct:
		m.define(t)
		return object{"$ref": "#/$defs/" + t.Name()}
	case kind == reflect.String && m.constants[t.Name()] != nil:
		// Not an enum, since a later version may add a value.
		return object{"type": "string", "examples": m.constants[t.Name()]}
	case kind == reflect.String:
		return object{"type": "string"}
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return object{"type": "integer"}
	}
	panic("findings cannot hold a " + t.String() + "; a measured quantity is a verify.Number")
}

func (m schemaMaker) define(t reflect.Type) {
	if m.definitions[t.Name()] != nil {
		return
	}
	properties, required := object{}, []string{}
	definition := m.described(object{"type": "object", "properties": properties}, t.Name())
	m.definitions[t.Name()] = definition
	for _, f := range jsonFields(t) {
		owner := t
		if depth := len(f.Index) - 1; depth > 0 {
			owner = t.FieldByIndex(f.Index[:depth]).Type
		}
		property := m.described(m.of(f.Type), owner.Name()+"."+f.Name)
		if t == enclosureType {
			property["pattern"] = `^[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?$`
		}
		properties[f.key] = property
		if f.required {
			required = append(required, f.key)
		}
	}
	definition["required"] = required
}

func (m schemaMaker) described(schema object, name string) object {
	if comment := m.comments[name]; comment != "" {
		schema["description"] = strings.Join(strings.Fields(comment), " ")
	}
	return schema
}

// readSources collects the comments and constants of package verify and those
// directly below it. Where two declare the same name, verify's is kept.
func (m schemaMaker) readSources(t *testing.T) {
	top, _ := filepath.Glob("../verify/*.go")
	below, _ := filepath.Glob("../verify/*/*.go")
	for _, path := range append(below, top...) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		must(t, err)
		for _, declaration := range file.Decls {
			if d, ok := declaration.(*ast.GenDecl); ok {
				m.readDeclaration(d)
			}
		}
	}
}

func (m schemaMaker) readDeclaration(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			m.comments[spec.Name.Name] = d.Doc.Text()
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, f := range fields.Fields.List {
					for _, name := range f.Names {
						m.comments[spec.Name.Name+"."+name.Name] = f.Doc.Text() + f.Comment.Text()
					}
				}
			}
		case *ast.ValueSpec:
			if named, ok := spec.Type.(*ast.Ident); ok && len(spec.Values) == 1 && named.IsExported() {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
					value, _ := strconv.Unquote(literal.Value)
					m.constants[named.Name] = append(m.constants[named.Name], value)
				}
			}
		}
	}
}

var publishedSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	return jsonschema.NewCompiler().Compile(schemaPath)
})

func validate(t *testing.T, report string) error {
	t.Helper()
	schema, err := publishedSchema()
	must(t, err)
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(report))
	must(t, err)
	return schema.Validate(instance)
}

func TestSchemaRefusesWrongReports(t *testing.T) {
	sound := report(t, madeUp(3), JSON, Options{})
	must(t, validate(t, sound))
	for from, to := range map[string]string{
		`"schema": 1`:        `"schema": 2`,
		`"audit": "svd"`:     `"audit": "qr"`,
		`"certified": true,`: ``,
		`"rad": "1e-32"`:     `"rad": "small"`,
		`"sin": null`:        `"sin": "NaN"`,
		`"rank": 3`:          `"rank": 2.5`,
	} {
		if validate(t, strings.Replace(sound, from, to, 1)) == nil {
			t.Errorf("the schema accepts %s in place of %s", to, from)
		}
	}
}
