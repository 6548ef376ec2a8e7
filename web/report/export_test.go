package report

var RankingsWithin = rankings
