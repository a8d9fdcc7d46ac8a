// Package reports shows the findings of an audit as text, JSON, CSV, Markdown,
// HTML, JUnit XML, LaTeX and figures, and reads saved findings back.
//
// Every sentence is built from the findings alone, so findings that were saved
// as JSON and read again give the same report, byte for byte.
//
// Names and messages in the findings may come from anyone's file. Every format
// keeps them as text: markup is escaped, control codes are spelled out, and no
// CSV cell can be taken for a formula.
//
// Inside, the wording of each audit (internal/wording) turns its findings into a
// document (internal/doc), and each format (internal/render) writes a document
// without knowing of audits. A new audit is one package of wording, one row in
// audits.go and one saved report in testdata.
package reports
