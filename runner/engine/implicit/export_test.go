package implicit

var MostFactored = &mostFactored
