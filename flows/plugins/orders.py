"""A plug-in whose CRM is the spreadsheet beside it."""

import csv
from pathlib import Path

from flowbot import Done, Failed, Func, Step, Text

ORDERS = Path(__file__).with_name("orders.csv")


class FindOrder(Func, name="crm/findOrder"):
    """Puts the order with this number at `chat:crmData.order`."""

    number: Text

    def run(self, step: Step) -> Done | Failed:
        with ORDERS.open(encoding="utf-8-sig", newline="") as file:
            for order in csv.DictReader(file):
                if order["number"] == self.number.strip():
                    return Done(crm_data={"order": order})
        return Failed("no such order", expected=True)
