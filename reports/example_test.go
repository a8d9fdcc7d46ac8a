package reports_test

import (
	"fmt"
	"log"
	"os"

	"github.com/truedigits/truedigits/reports"
)

// A saved report gives its figures again, without computing.
func ExampleFigures() {
	file, err := os.Open("testdata/svd.json")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	findings, err := reports.Read(file)
	if err != nil {
		log.Fatal(err)
	}
	figures, err := reports.Figures(findings, reports.SVG)
	if err != nil {
		log.Fatal(err)
	}
	for _, figure := range figures[:3] {
		fmt.Println(figure.Name) // figure.Data is the file's content
	}
	// Output:
	// svd-spectrum.svg
	// svd-vectors.svg
	// svd-digits.svg
}
