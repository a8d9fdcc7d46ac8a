// Package render writes a doc.Document in each format. It knows no audit.
//
// A document's strings are plain text that may come from anyone's file. Each
// format escapes them in its own way, and all spell out control codes.
package render

// Options are those of package reports, which describes them.
type Options struct {
	All   bool
	Color bool
}
