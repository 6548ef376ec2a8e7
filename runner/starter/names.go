package starter

import (
	"regexp"
	"slices"
	"strings"
)

// vocabulary is a set of words that turn up in the names of columns.
type vocabulary []string

var (
	// These say outright that a column is the label. "class" often is one, but passengers have a class too.
	labelWords = vocabulary(strings.Fields("y target label outcome response dependent"))

	// What people predict.
	classWords = vocabulary(strings.Fields(`class species variety cultivar digit letter diagnosis sentiment
		survived survival died death dead mortality churn churned attrition exited default defaulted fraud spam bankrupt
		approved admitted admit accepted subscribed purchased bought clicked click converted cancelled canceled
		disease diabetes stroke cancer malignant poisonous edible potability satisfaction`))
	amountWords = vocabulary(
		strings.Fields(`price saleprice value medv charges cost expenses salary wage sales revenue profit
		quality strength yield mpg rings progression`))
	countWords = vocabulary(strings.Fields("count cnt claims claimnb visits"))

	// These are labels at a table's end, and features anywhere else.
	groupWords = vocabulary(strings.Fields("type category kind group cluster status state result decision activity genre"))
	gradeWords = vocabulary(strings.Fields("score rating grade stars income risk output"))

	// What people predict from.
	contextWords = vocabulary(strings.Fields(`year yr month day weekday hour date time timestamp season age sex gender name
		region country city origin zip zipcode postcode latitude longitude lat lon long fold split`))

	idWords     = vocabulary(strings.Fields("id uuid guid rownames"))
	numberWords = vocabulary(strings.Fields("index idx row no nr num number key code obs record instant serial unnamed"))
)

// name is a column's name as lower-case words: SalePrice and sale_price are both "sale" and "price".
type name []string

var (
	capitalAfterSmall = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	letters           = regexp.MustCompile(`\pL+|\d+`)
)

func wordsOf(text string) name {
	return letters.FindAllString(strings.ToLower(capitalAfterSmall.ReplaceAllString(text, "$1 $2")), -1)
}

func (v vocabulary) holds(word string) bool {
	return slices.Contains(v, word) || slices.Contains(v, strings.TrimSuffix(word, "s"))
}

func (n name) has(sets ...vocabulary) bool {
	return slices.ContainsFunc(sets, func(v vocabulary) bool { return slices.ContainsFunc(n, v.holds) })
}

// endsIn looks at the last word, which says what a thing is: a house_price is a price, and a price_date a date.
func (n name) endsIn(sets ...vocabulary) bool { return len(n) > 0 && n[len(n)-1:].has(sets...) }

func (n name) is(sets ...vocabulary) bool { return name{strings.Join(n, "")}.has(sets...) }

// stem is the name of a numbered column without its number, or "".
func (n name) stem() string {
	if len(n) < 2 || strings.Trim(n[len(n)-1], "0123456789") != "" {
		return ""
	}
	return strings.Join(n[:len(n)-1], " ")
}
