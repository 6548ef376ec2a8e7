package starter

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// cellMaker makes up row i's cell, from the two numbers that follow its name in a layout.
type cellMaker func(r *rand.Rand, i, a, b int) any

const madeUpRows = 200

var cellMakers = map[string]cellMaker{
	"real":   func(r *rand.Rand, _, _, _ int) any { return fmt.Sprintf("%.4f", 50*r.Float64()) },
	"whole":  func(r *rand.Rand, _, a, b int) any { return a + r.IntN(b-a+1) },
	"bell":   func(r *rand.Rand, _, a, b int) any { return a + (r.IntN(b-a+1)+r.IntN(b-a+1)+r.IntN(b-a+1)+1)/3 },
	"sorted": func(_ *rand.Rand, i, a, b int) any { return a + i*(b-a+1)/madeUpRows },
	"skewed": func(r *rand.Rand, _, a, b int) any { return a + int(float64(b-a+1)*math.Pow(r.Float64(), 3)) },
	"either": func(r *rand.Rand, _, a, b int) any { return []int{a, b}[r.IntN(2)] },
	"count":  func(r *rand.Rand, _, mean, _ int) any { return int(float64(mean) * r.ExpFloat64()) },
	"flag":   func(_ *rand.Rand, i, percent, _ int) any { return min(1, percent/(1+i*37%100)) },
	"sparse": func(r *rand.Rand, _, percent, _ int) any { return min(1, percent/(1+r.IntN(100))) * r.IntN(256) },
	"text":   func(r *rand.Rand, _, classes, _ int) any { return string(rune('a' + r.IntN(classes))) },
	"yesno":  func(r *rand.Rand, _, _, _ int) any { return []string{"no", "yes"}[r.IntN(2)] },
	"serial": func(_ *rand.Rand, i, first, _ int) any { return first + i },
	"free":   func(_ *rand.Rand, i, _, _ int) any { return fmt.Sprintf("item %d b", i) },
	"date":   func(_ *rand.Rand, i, _, _ int) any { return fmt.Sprintf("2011-%02d-%02d", 1+i%12, 1+i%28) },
	"mixed":  func(_ *rand.Rand, i, _, _ int) any { return []string{"", "", "PC "}[i%3] + strconv.Itoa(17000+i) },
}

// makeUp writes a table from a layout: columns such as `age=whole:18:90`, or `pixel=sparse:30*9` for
// pixel1 to pixel9. A table whose columns have no names has no header, and `?` leaves a fifth of a column empty.
func makeUp(t *testing.T, layout string) (path string) {
	r := rand.New(rand.NewPCG(1, 2))
	var header []string
	rows := make([][]string, madeUpRows)
	for field := range strings.FieldsSeq(layout) {
		name, recipe, named := strings.Cut(field, "=")
		if !named {
			recipe = name
		}
		recipe, times, repeated := strings.Cut(recipe, "*")
		recipe, gaps := strings.CutSuffix(recipe, "?")
		parts := strings.Split(recipe+":0:0", ":")
		a, _ := strconv.Atoi(parts[1])
		b, _ := strconv.Atoi(parts[2])
		copies, _ := strconv.Atoi(times)
		for k := range max(copies, 1) {
			if named && repeated {
				header = append(header, fmt.Sprint(name, k+1))
			} else if named {
				header = append(header, name)
			}
			for i := range rows {
				cell := fmt.Sprint(cellMakers[parts[0]](r, i, a, b))
				if gaps && i%5 == 3 {
					cell = ""
				}
				rows[i] = append(rows[i], cell)
			}
		}
	}
	text := lines(strings.Join(header, ",")+"\n", len(rows), func(i int) string { return strings.Join(rows[i], ",") })
	path = filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// TestLabelsOfWellKnownLayouts has made-up cells. What it wants is the label, the model and the ignored columns.
// A label with ? may be a toss-up that it leads, and one with ?? need only be among the candidates.
func TestLabelsOfWellKnownLayouts(t *testing.T) {
	for _, c := range []struct{ name, layout, want string }{
		{"Titanic", `PassengerId=serial:1 Survived=flag:38 Pclass=whole:1:3 Name=free Sex=text:2 Age=real? SibSp=count:1
			Parch=count:1 Ticket=mixed Fare=real Cabin=free? Embarked=text:3`, "Survived logistic PassengerId Name Ticket Cabin"},
		{"Titanic in seaborn", `survived=flag:38 pclass=whole:1:3 sex=text:2 age=real? fare=real class=text:3 who=text:3
			alive=yesno alone=yesno`, "survived? logistic"},
		{"iris", "Id=serial:1 SepalLengthCm=real SepalWidthCm=real PetalLengthCm=real Species=text:3", "Species softmax Id"},
		{"iris, bare", "real*4 text:3", "5 softmax"},
		{"wdbc", "id=whole:8670:9000000 diagnosis=text:2 radius_mean=real area_mean=real fractal_dimension_worst=real",
			"diagnosis logistic id"},
		{"wdbc, bare", "whole:8670:9000000 text:2 real*30", "2 logistic 1"},
		{"Wisconsin breast cancer, bare", "whole:61634:1345435 skewed:1:10*9 either:2:4", "11 logistic 1"},
		{"adult", `age=whole:17:90 workclass=text:8? fnlwgt=whole:12285:1490400 education=text:16 education-num=whole:1:16
			sex=text:2 capital-gain=sparse:8 native-country=text:20? income=text:2`, "income logistic"},
		{"adult, bare", "whole:17:90 text:8 whole:12285:1490400 text:16 whole:1:16 text:2 sparse:8 text:20 text:2", "9 logistic"},
		{"abalone", "Sex=text:3 Length=real Diameter=real Whole_weight=real Shell_weight=real Rings=bell:1:29", "Rings linear"},
		{"abalone, bare", "text:3 real*7 bell:1:29", "9? linear"},
		{"letter, bare", "text:26 bell:0:15*16", "1? softmax"},
		{"covertype", "Id=serial:1 Elevation=whole:1859:3858 Slope=whole:0:66 Soil_Type=flag:10*40 Cover_Type=skewed:1:7",
			"Cover_Type softmax Id"},
		{"covertype, bare", "whole:1859:3858 whole:0:360*9 flag:10*44 skewed:1:7", "55? softmax"},
		{"wine, bare", "sorted:1:3 real*4 whole:70:162 real*7 whole:278:1680", "1 softmax"},
		{"wine quality", "type=text:2 fixed_acidity=real density=real pH=real alcohol=real quality=bell:3:9", "quality linear"},
		{"Boston", "CRIM=real ZN=sparse:25 CHAS=flag:7 RM=real AGE=real RAD=whole:1:8 TAX=whole:187:711 LSTAT=real MEDV=real", "MEDV linear"},
		{"Boston, bare", "real sparse:25 real flag:7 real*4 whole:1:8 whole:187:711 real*4", "14? linear"},
		{"California", `longitude=real latitude=real housing_median_age=whole:1:52 total_rooms=whole:2:39320
			total_bedrooms=whole:1:6445? median_income=real median_house_value=whole:14999:500001 ocean_proximity=text:5`,
			"median_house_value?? linear"},
		{"Pima", "Pregnancies=count:4 Glucose=whole:0:199 BMI=real DiabetesPedigreeFunction=real Age=whole:21:81 Outcome=flag:35",
			"Outcome logistic"},
		{"Pima, bare", "count:4 whole:0:199*4 real*2 whole:21:81 flag:35", "9 logistic"},
		{"card fraud", "Time=sorted:0:150 V=real*28 Amount=real Class=flag:1", "Class logistic"},
		{"PaySim", `step=sorted:1:9 type=text:5 amount=real nameOrig=free oldbalanceOrg=real isFraud=flag:1 isFlaggedFraud=flag:0`,
			"isFraud logistic nameOrig"},
		{"bank marketing", "age=whole:18:95 job=text:12 default=yesno housing=yesno loan=yesno month=text:12 poutcome=text:4 y=yesno",
			"y logistic"},
		{"bike sharing", `instant=serial:1 dteday=date season=whole:1:4 yr=flag:50 holiday=flag:3 temp=real casual=count:800
			registered=whole:20:6946 cnt=whole:22:8714`, "cnt poisson instant dteday"},
		{"auto-mpg", `mpg=real cylinders=whole:3:8 horsepower=whole:46:230? weight=whole:1613:5140 acceleration=real
			model_year=sorted:70:82 origin=skewed:1:3 car_name=free`, "mpg linear car_name"},
		{"auto-mpg, bare", "real whole:3:8 real*4 sorted:70:82 skewed:1:3 free", "1?? linear 9"},
		{"mtcars", "model=free mpg=real cyl=whole:4:8 wt=real vs=flag:44 am=flag:40 gear=whole:3:5 carb=skewed:1:8", "mpg linear model"},
		{"spambase, bare", "real*55 whole:1:9989*2 sorted:0:1", "58 logistic"},
		{"MNIST", "label=whole:0:9 pixel=sparse:0*3 dot=sparse:50*60 edge=sparse:1*3", "label softmax"},
		{"MNIST, bare", "whole:0:9 sparse:0*3 sparse:50*60 sparse:1*3", "1? softmax"},
		{"optical digits, bare", "whole:0:0 skewed:0:16*63 whole:0:9", "65? softmax"},
		{"mushrooms", "class=text:2 cap-shape=text:6 bruises=text:2 veil-type=text:1 population=text:6 habitat=text:7", "class logistic"},
		{"mushrooms, bare", "text:2 text:6 text:4 text:10 text:2 text:9 text:1 text:6 text:7", "1? logistic"},
		{"votes, bare", "text:2 yesno*16", "1? logistic"},
		{"Telco churn", `customerID=free gender=text:2 SeniorCitizen=flag:16 tenure=whole:0:72 PaymentMethod=text:4
			MonthlyCharges=real TotalCharges=real? Churn=yesno`, "Churn logistic customerID"},
		{"bank churn", `RowNumber=serial:1 CustomerId=whole:15565701:15815690 Surname=free CreditScore=whole:350:850
			IsActiveMember=flag:50 EstimatedSalary=real Exited=flag:20`, "Exited logistic RowNumber CustomerId Surname"},
		{"House Prices", `Id=serial:1 MSSubClass=whole:20:190 LotFrontage=whole:21:313? OverallQual=bell:1:10 MiscVal=sparse:4
			YrSold=whole:2006:2010 SaleType=text:9 SaleCondition=text:6 SalePrice=whole:34900:755000`, "SalePrice linear Id"},
		{"King County", `id=whole:1000102:990000019 date=date price=whole:75000:7700000 bedrooms=bell:0:8 waterfront=flag:1
			grade=bell:1:13 zipcode=whole:98001:98199 lat=real sqft_lot15=whole:651:871200`, "price linear id date"},
		{"housing, price first", "price=whole:1750000:13300000 area=whole:1650:16200 mainroad=yesno furnishingstatus=text:3", "price linear"},
		{"diamonds", "carat=real cut=text:5 color=text:7 depth=real table=real price=whole:326:18823 x=real y=real z=real", "price linear"},
		{"insurance", "age=whole:18:64 sex=text:2 bmi=real children=count:1 smoker=yesno region=text:4 charges=real", "charges linear"},
		{"heart", "age=whole:29:77 sex=flag:68 cp=whole:0:3 chol=whole:126:564 exang=flag:33 thal=whole:0:3 target=flag:54", "target logistic"},
		{"heart failure", "age=whole:40:95 anaemia=flag:43 diabetes=flag:42 smoking=flag:32 time=sorted:4:285 DEATH_EVENT=flag:32",
			"DEATH_EVENT? logistic"},
		{"stroke", "id=whole:67:72940 gender=text:2 heart_disease=flag:5 work_type=text:5 bmi=real? smoking_status=text:4 stroke=flag:5",
			"stroke logistic id"},
		{"attrition", `Age=whole:18:60 Attrition=yesno DailyRate=whole:102:1499 EmployeeCount=whole:1:1 EmployeeNumber=sorted:1:2068
			JobSatisfaction=whole:1:4 MonthlyIncome=whole:1009:19999 YearsWithCurrManager=count:4`, "Attrition logistic EmployeeNumber"},
		{"airline satisfaction", "id=whole:1:129880 Gender=text:2 Customer_Type=text:2 Class=text:3 Delay=count:15 satisfaction=text:2",
			"satisfaction logistic id"},
		{"credit default", "ID=serial:1 LIMIT_BAL=whole:10000:1000000 SEX=whole:1:2 PAY_AMT=count:5000*6 default.payment.next.month=flag:22",
			"default.payment.next.month logistic ID"},
		{"loans", "Loan_ID=free Gender=text:2? ApplicantIncome=whole:150:81000 Credit_History=flag:84? Property_Area=text:3 Loan_Status=text:2",
			"Loan_Status logistic Loan_ID"},
		{"safe driver", "id=sorted:7:1488027 target=flag:4 ps_ind_=whole:0:7*5 ps_calc_bin=flag:15*5", "target logistic id"},
		{"penguins", "species=text:3 island=text:3 bill_length_mm=real body_mass_g=whole:2700:6300 sex=text:2? year=whole:2007:2009",
			"species softmax"},
		{"glass, bare", "serial:1 real*9 sorted:1:7", "11 softmax 1"},
		{"sonar, bare", "real*60 text:2", "61 logistic"},
		{"ionosphere, bare", "flag:89 whole:0:0 real*32 text:2", "35? logistic"},
		{"HIGGS, bare", "flag:53 real*28", "1 logistic"},
		{"song years, bare", "whole:1922:2011 real*90", "1? linear"},
		{"concrete", "cement=real slag=real water=real age=whole:1:365 concrete_compressive_strength=real", "concrete_compressive_strength linear"},
		{"power plant", "AT=real V=real AP=real RH=real PE=real", "PE? linear"},
		{"advertising", "TV=real radio=real newspaper=real sales=real", "sales linear"},
		{"forest fires", "X=whole:1:9 Y=whole:2:9 month=text:12 day=text:7 FFMC=real wind=real rain=sparse:2 area=real", "area? linear"},
		{"points", "x=real y=real label=whole:0:3", "label softmax"},
		{"motor claims", "IDpol=sorted:1:6114330 ClaimNb=count:1 Exposure=real Area=text:6 VehAge=count:7 Density=whole:1:27000 Region=text:22",
			"ClaimNb poisson IDpol"},
		{"doctor's visits", "mdvis=count:3 lncoins=real idp=flag:26 lpi=real physlm=real hlthg=flag:36 hlthf=flag:8 hlthp=flag:1", "mdvis?? poisson"},
		{"a rare flag last", "a=real b=real c=real outlier=flag:1", "c? linear"},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := strings.Fields(c.want)
			label := strings.TrimRight(want[0], "?")
			doubt := len(want[0]) - len(label)
			ask := func(_ string, candidates []Candidate) (int, error) {
				at := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Column == label })
				if doubt == 0 || at < 0 || at > 0 && doubt < 2 {
					return 0, fmt.Errorf("want %s, but the candidates are %v", want[0], candidates)
				}
				return at, nil
			}
			p, err := Request{Grid: "grid.toml", Ask: ask}.proposeProblem(t.Context(), makeUp(t, c.layout))
			if err != nil {
				t.Fatal(err)
			}
			want[0] = label
			if got := append([]string{p.Target, p.Model.Name}, p.Ignore...); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			p.Name = c.name
			if _, err := (&draft{Problems: []*proposed{p}}).load(t.Context(), "grid.toml"); err != nil {
				t.Error(err)
			}
		})
	}
}
