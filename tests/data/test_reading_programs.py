"""One known table in the layouts of programs and instruments: right at once or after an answer."""

import numpy as np
import pytest

from tests.data.reading import answers, read

X = np.random.default_rng(3).normal([20, 60], [4, 15], (24, 2)).round(2)
MEAN, SUM, SD = ("{:.2f},{:.2f}".format(*f(X, axis=0)) for f in [np.mean, np.sum, np.std])


def lines(row, mark=".", at=range(24)):
    cells = [[f"{x:.2f}".replace(".", mark) for x in pair] for pair in X]
    return "".join(row.format(i=i + 1, a=cells[i][0], b=cells[i][1]) + "\n" for i in at)


def blocks(row, summary, statistic):
    closing = [summary.format(*statistic(X[i : i + 6], axis=0)) for i in range(0, 24, 6)]
    return "".join(lines(row, at=range(6 * i, 6 * i + 6)) + end for i, end in enumerate(closing))


NAMED, DATED = "S{i},{a},{b}", "2024-03-{i:02},{a},{b}"
AT_ONCE = {
    "R write.csv": '"","a","b"\n' + lines('"{i}",{a},{b}'),
    "R write.csv2": '"";"a";"b"\n' + lines('"{i}";{a};{b}', ","),
    "R write.table": '"a" "b"\n' + lines('"{i}" {a} {b}'),
    "pandas, saved twice": ",Unnamed: 0,a,b\n" + lines("{i},{i},{a},{b}"),
    "Excel": f"\ufeffTrial 4,,,\n,,,\nid,a,b,\n{lines(NAMED + ',')},,,\nAverage,{MEAN},\n,,,\n",
    "a name like a footnote": "source,a,b\n" + lines(NAMED),
    "units after commas": "Probe, Nr;a;b\n;mm;g\n" + lines("P{i};{a};{b}", ","),
    "NumPy with commas": "# a,b\n" + lines("{a}e+00,{b}e+00"),
    "HOBO logger": '"Plot Title: pond"\n"#","Date Time, GMT+01:00","a","b","Stopped"\n'
    + lines("{i},03/{i:02}/24 01:00:00 PM,{a},{b},"),
    "iButton logger": "1-Wire Part Number: DS1922L\nSample Rate:  Every 600 second(s)\n\n"
    + "Date/Time,Unit,a,b\n"
    + lines("{i}/03/24 10:00:01,C,{a},{b}"),
    "Google Analytics": "# -----\n# All Web Site Data\n# 20240301-20240324\n# -----\n\nDay,a,b\n"
    + lines(DATED),
    "NASA POWER": "-BEGIN HEADER-\nDates (month/day/year): 03/01/2024 through 03/24/2024\n"
    + "Location: Latitude  52.5   Longitude 13.4\n-END HEADER-\nYEAR,DY,a,b\n"
    + lines("2024,{i},{a},{b}"),
    "German statistics": "Tabelle: 12411-0001\nBevölkerung: Kreise, Stichtag;;\n;;\n;a;b\n"
    + lines("Kreis {i};{a};{b}", ",")
    + "__________\n(C)opyright Statistisches Bundesamt, 2024\nStand: 01.03.2024 / 10:00:00\n",
    "Canadian statistics": '"Prices, monthly 1 2"\n"Frequency: Monthly"\n\n"Geography","a","b"\n'
    + lines('"Region {i}","{a}","{b}"')
    + '\n"Footnotes:"\n1,"Final up to 2021."\n\n"How to cite: Table 18-10-0004-01, prices"\n',
    "psql": " id | a | b\n----+---+---\n" + lines(" {i} | {a} | {b}") + "(24 rows)\n",
    "Markdown": "| id | a | b |\n|---|---|---|\n" + lines("| S{i} | {a} | {b} |"),
    "Markdown, aligned": "| id | a | b |\n|:---|---:|---:|\n" + lines("| S{i} | {a} | {b} |"),
    "spectrometer": "Data from run_1.txt Node\n\nDate: Fri Mar 01 10:00:00 CET 2024\n"
    + "Integration Time (sec): 1.0E-1\n>>>>>Begin Spectral Data<<<<<\na\tb\n"
    + lines("{a}\t{b}")
    + ">>>>>End Spectral Data<<<<<\n",
    "oscilloscope": "Model,MSO2014\nRecord Length,24\nGain,2.5\n\na,b\n" + lines("{a},{b}"),
    "files joined": f"id,a,b\n{lines(NAMED, at=range(20))}id,a,b\n{lines(NAMED, at=range(20, 24))}",
    "aligned, with spaces in cells": "id  schooling       a       b\n"
    + lines("{i:2} 12-15 years {a:>7} {b:>7}").replace("2 12-15", "2  < 12"),
    "a long footnote, padded": f"id,a,b\n{lines(NAMED)}these values are not yet checked,,\n",
    "missing labels": "id,a,b\n" + blocks(NAMED, "", np.sum).replace("S7", "").replace("S15", ""),
}
AFTER_AN_ANSWER = {
    "NumPy": "# a b\n" + lines("{a}e+00 {b}e+00"),
    "Campbell logger": '"TOA5","pond","CR1000","1234","Std.32","CPU:p.CR1","456","Hourly"\n'
    + '"TIMESTAMP","RECORD","a","b"\n"TS","RN","Volts","Deg C"\n"","","Min","Avg"\n'
    + lines('"2024-03-01 {i:02}:00:00",{i},{a},{b}'),
    "Qualtrics": 'StartDate,a,b\nStart Date,"How old, in years?",Rate us\nImportId,QID1,QID2\n'
    + lines(DATED),
    "weather service": "STATIONS_ID;MESS_DATUM; a; b;eor\n"
    + lines("        433;202403{i:02};  {a};  {b};eor"),
    "yfinance": "Price,a,b\nTicker,AAPL,AAPL\nDate,,\n" + lines(DATED),
    "USGS": "# Provisional data from USGS\n" * 20
    + "#\nagency\tday\ta\tb\n5s\t20d\t14n\t14n\n"
    + lines("USGS\t2024-03-{i:02}\t{a}\t{b}"),
    "Open-Meteo": "latitude,longitude,elevation\n52.52,13.41,38.0\n\ntime,a,b\n" + lines(DATED),
    "plate reader": "Wavelength,450\nTemperature,25.1\nWell,a,b\n"
    + lines("A{i},{a},{b}")
    + "\nCurve,Slope,Intercept\nLinear,1.5,0.2\nLog,1.1,0.3\n",
    "ImageJ": f" ,Label,a,b\n{lines('{i},cell.tif,{a},{b}')}25,Mean,{MEAN}\n26,SD,{SD}\n",
    "pivot table": "Row Labels,a,b\n"
    + blocks(NAMED, "North Total,{:.2f},{:.2f}\n", np.sum)
    + f"Grand Total,{SUM}\n",
    "subtotals": "id,a,b\n" + blocks(NAMED, "North subtotal,{:.2f},{:.2f}\n", np.sum),
    "a table of settings above": "1 2 3 4\nrun code day at\nA B C D\n\n1 2\na b\n"
    + lines("{a} {b}"),
    "numbers under the names of words": "a,b,g1,g2\n,,1,1\n" + lines("{a},{b},A,H"),
    "a last row without a name": f"id,a,b\n{lines(NAMED)},1.5,2.5\n".replace("S1", "oak"),
    "a last row set apart": f"a,b\n{lines('{a},{b}')}\n99.5,1.5\n",
    "counts of what fits no gene": f"id,a,b\n{lines(NAMED)}"
    + "".join(f"__{why},7,0\n" for why in ["none", "many", "faint", "astray", "twice"]),
    "units under years": "id,a,b,2021,2022,2023\n,,,persons,,\n" + lines(NAMED + ",1,{i},3"),
    "unlabeled sums": "id,a,b\n" + blocks(NAMED, ",{:.2f},{:.2f}\n", np.sum),
    "unlabeled means": "id,a,b\n" + blocks(NAMED, ",{:.1f},{:.1f}\n,,\n", np.mean),
    "means of groups": "site,id,a,b\n" + blocks("pond," + NAMED, "pond,,{:.2f},{:.2f}\n", np.mean),
    "sums in bare numbers": "a,b\n" + blocks("{a},{b}", "{:.2f},{:.2f}\n\n", np.sum),
    "a mean and its spread": f"a,b\n{lines('{a},{b}')}{MEAN}\n{SD}\n",
    "a summary in any language": f"id,a,b\n{lines(NAMED)}Nejvyšší,35.1,99.5\n",
    "both ends": f"id,a,b\nkind,wet,dry\n{lines(NAMED)}Ø,{MEAN}\n",
}


def is_right(table):
    return {"a", "b"} <= {*table} and table[["a", "b"]].to_numpy().tolist() == X.tolist()


@pytest.mark.parametrize("name", AT_ONCE)
def test_right_at_once(name):
    assert is_right(read(AT_ONCE[name]))


@pytest.mark.parametrize("name", AFTER_AN_ANSWER)
def test_right_after_one_answer(name):
    text = AFTER_AN_ANSWER[name]
    tables = [read(text, **answer) for answer in answers(text).values()]
    assert any(map(is_right, tables))
