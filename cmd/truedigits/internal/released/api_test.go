// Package released_test holds the public packages to the Go API of the last
// release, which testdata/api.txt lists, one promise a line. The released
// commands, flags and files are tested in the program's own released_test.go.
package released_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	// These imports reach every listed package, so that a change to one runs the test again.
	_ "github.com/truedigits/truedigits/reports"
	_ "github.com/truedigits/truedigits/verify/verifytest"
)

const (
	module   = "github.com/truedigits/truedigits/"
	listPath = "testdata/api.txt"
)

// packages are the public packages of the release.
var packages = []string{"precision", "linalg", "verify", "verify/study", "verify/verifytest", "reports"}

var release = flag.Bool("release", false, "promise today's API: write "+listPath+" anew")

func TestReleasedAPIIsKept(t *testing.T) {
	today := promises(load(t))
	if *release {
		if err := os.WriteFile(listPath, []byte(strings.Join(today, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	list, err := os.ReadFile(listPath)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		promise := strings.TrimSpace(line)
		if at, kept := slices.BinarySearch(today, promise); !kept {
			t.Errorf("broken promise:\n\t%s\nnearest today:\n\t%s", promise, today[min(at, len(today)-1)])
		}
	}
}

// load reads the packages as the compiler sees them.
func load(t *testing.T) []*types.Package {
	t.Helper()
	exportData := func(path string) (io.ReadCloser, error) {
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, fmt.Errorf("go list %s: %w", path, err)
		}
		return os.Open(strings.TrimSpace(string(file)))
	}
	compiler := importer.ForCompiler(token.NewFileSet(), "gc", exportData)
	var loaded []*types.Package
	for _, path := range packages {
		p, err := compiler.Import(module + path)
		if err != nil {
			t.Fatal(err)
		}
		loaded = append(loaded, p)
	}
	return loaded
}

// promises lists, in order, all that a program can rely on in the packages.
func promises(loaded []*types.Package) []string {
	var lines []string
	publicNames := map[string]string{}
	for _, p := range loaded {
		for _, name := range p.Scope().Names() {
			object := p.Scope().Lookup(name)
			if !object.Exported() {
				continue
			}
			lines = append(lines, describe(object)...)
			if moved, ok := movedType(object, loaded); ok {
				publicNames[spell(moved)] = qualified(object)
			}
		}
	}
	for i, line := range lines {
		lines[i] = qualifiedName.ReplaceAllStringFunc(line, func(name string) string {
			if public, ok := publicNames[name]; ok {
				return public
			}
			return name
		})
	}
	slices.Sort(lines)
	return lines
}

var qualifiedName = regexp.MustCompile(`[\w/]+\.\w+`)

// movedType returns the type of another package that object is an alias of. A
// program cannot tell that such a type has moved.
func movedType(object types.Object, loaded []*types.Package) (types.Type, bool) {
	name, ok := object.(*types.TypeName)
	if !ok || !name.IsAlias() {
		return nil, false
	}
	target, ok := types.Unalias(name.Type()).(*types.Named)
	return target, ok && !slices.Contains(loaded, target.Obj().Pkg())
}

func shortPath(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) }

func qualified(object types.Object) string { return shortPath(object.Pkg()) + "." + object.Name() }

// spell writes a type without the names of parameters, which are no promise.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, shortPath)
	}
	list := func(tuple *types.Tuple) string {
		var spelled []string
		for v := range tuple.Variables() {
			spelled = append(spelled, spell(v.Type()))
		}
		return strings.Join(spelled, ", ")
	}
	parameters := list(signature.Params())
	if signature.Variadic() {
		parameters += "..."
	}
	return fmt.Sprintf("func(%s) (%s)", parameters, list(signature.Results()))
}

func describe(object types.Object) []string {
	name := qualified(object)
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{name + " var " + spell(object.Type())}
	case *types.TypeName:
		return describeType(name, types.Unalias(object.Type()))
	}
	return []string{name + " " + spell(object.Type())}
}

func describeType(name string, t types.Type) []string {
	var lines []string
	if types.Comparable(t) {
		lines = append(lines, name+" is comparable")
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		lines = append(lines, name+" type struct")
		lines = append(lines, describeFields(name, underlying)...)
	case *types.Interface:
		// One more method would break those who implement it.
		lines = append(lines, fmt.Sprintf("%s type interface of %d methods", name, underlying.NumMethods()))
	default:
		lines = append(lines, name+" type "+spell(underlying))
	}
	onValues := types.NewMethodSet(t)
	for method := range onValues.Methods() {
		if m := method.Obj(); m.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s method %s", name, m.Name(), spell(m.Type())))
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() && onValues.Lookup(nil, m.Name()) == nil {
			lines = append(lines, fmt.Sprintf("%s.%s pointer method %s", name, m.Name(), spell(m.Type())))
		}
	}
	return lines
}

// describeFields lists a struct's own fields. One that moves into an embedded
// struct can still be selected, but is lost to keyed literals, and so to this list.
func describeFields(name string, s *types.Struct) []string {
	var lines []string
	for i := range s.NumFields() {
		field := s.Field(i)
		if !field.Exported() {
			continue
		}
		line := fmt.Sprintf("%s.%s field %s", name, field.Name(), spell(field.Type()))
		if field.Embedded() {
			line += " embedded"
		}
		if key, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ","); key != "" {
			line += " json:" + key
		}
		lines = append(lines, line)
	}
	return lines
}
