"""What a Cumulus Linux and an OS10 switch print."""

import json
from dataclasses import dataclass

from tests.support.synthetic.site import Device, Failure, table

OPTICS = {
    25: ("SFP28", "MCP2M00-A002"),
    100: ("QSFP28", "MCP1600-C002"),
    200: ("QSFP56", "MCP1650-V002"),
    400: ("OSFP", "MMA4Z00-NS"),
    800: ("OSFP", "MMA4Z00-NS"),
}


class Switch(Device):
    is_switch = True

    def learned(self):
        """(MAC, port): what is plugged in, and what lies behind a neighbouring switch."""
        for port in self.ports:
            if port.peer and not port.peer.device.is_switch:
                yield port.peer.mac, port
            elif port.peer:
                for far in port.peer.device.ports:
                    if far.peer and not far.peer.device.is_switch:
                        yield far.peer.mac, port

    def neighbours(self):
        return [port for port in self.ports if port.peer and port.peer.device.description]


@dataclass(eq=False)
class Cumulus(Switch):
    version: str = "5.18.1"
    model: str = "SN5600"
    netq: str | None = "5.1.0"
    roce: bool = True

    platform = "cumulus"

    @property
    def description(self):
        return f"Cumulus Linux version {self.version} running on Nvidia {self.model}"

    @property
    def release(self):
        return tuple(map(int, self.version.split(".")[:2]))

    def free_port(self, gbe):
        count = len(self.ports)
        return self.port(f"swp{count // 2 + 1}s{count % 2}", gbe)

    def answers(self):
        said = {"nv show system": self._system()}
        if self.release >= (5, 13):
            said["nv show system version"] = self._version()
        return said | {
            "cat /etc/os-release": self._os_release(),
            "nv show platform": self._platform(),
            "nv show interface -o json": json.dumps(self._interfaces(), indent=2) + "\n",
            "bridge fdb show": self._fdb(),
            "nv show platform transceiver": self._transceivers(),
            "nv show qos roce": self._roce(),
            "dpkg-query -l netq-agent": self._netq(),
            "cat /proc/uptime": f"{3_553_929 + self.number}.61 40210118.40\n",
        }

    def _system(self):
        rows = [("hostname", self.name, self.name), ("uptime", "41 days, 3:12:09", "")]
        if self.release < (5, 13):
            rows.insert(1, ("build", f"Cumulus Linux {self.version}", ""))
            return table(("", "operational", "applied"), [*rows, ("timezone", "Etc/UTC", "")])
        rows += [("product-name", "Cumulus Linux", ""), ("version", "", "")]
        if self.release < (5, 15):
            rows += [
                ("  kernel", "6.1.0-cl-1-amd64", ""),
                ("  base-os", "Debian GNU/Linux 12.10", ""),
            ]
        else:
            rows += [("  product-release", self.version, "")]
        return table(("", "operational", "applied"), rows)

    def _version(self):
        rows = [("onie", "2023.11-5.3.0012-115200"), ("kernel", "6.1.0-cl-1-amd64")]
        rows += [("base-os", "Debian GNU/Linux 12.10"), ("product-release", self.version)]
        return table(
            ("", "operational"), [*rows, ("image", ""), ("  build-id", f"{self.version}.0012")]
        )

    def _os_release(self):
        return (
            f'NAME="Cumulus Linux"\nVERSION_ID={self.version}\n'
            f'VERSION="Cumulus Linux {self.version}"\nID=cumulus-linux\nID_LIKE=debian\n'
        )

    def _platform(self):
        rows = [
            ("system-mac", self.mac()),
            ("manufacturer", "Nvidia"),
            ("memory", "30.85 GB"),
            ("port-layout", "64 x 800G-OSFP & 1 x 25G-SFP28"),
            ("part-number", "920-9N42F-00RI-7C0"),
            ("serial-number", f"MT2541{self.serial(6)}"),
            ("asic-model", "Spectrum-4"),
            ("system-type" if self.release >= (5, 15) else "product-name", self.model),
        ]
        return table(("", "operational"), rows)

    def _interfaces(self):
        def link(mac, mtu, gbe, flaps=2, errors=0):
            stats = {"carrier-transitions": flaps, "in-errors": errors, "out-errors": 0}
            speed = {"speed": f"{gbe}G"} if gbe else {}
            state = {"up" if gbe else "down": {}}
            return {"mac": mac, "mtu": mtu, **speed, "state": state, "stats": stats}

        management = {"address": {f"{self.address}/24": {}}}
        found = {"eth0": {"ip": management, "link": link(self.mac(254), 1500, 1), "type": "eth"}}
        for port in self.ports:
            state = link(port.mac, 9216, port.gbe, port.flaps, port.errors)
            found[port.name] = {"link": state, "type": "swp"}
        for port in self.neighbours():
            found[port.name]["lldp"] = {"neighbor": self._neighbour(port.peer)}
        found["swp64"] = {"link": link(self.mac(253), 9216, None, flaps=1), "type": "swp"}
        return found

    def _neighbour(self, far):
        device = far.device
        chassis = {
            "chassis-id": device.mac(),
            "management-address-ipv6" if ":" in device.address else "management-address-ipv4": (
                device.address
            ),
            "system-description": device.description,
            "system-name": device.name,
        }
        port = {"name": far.name, "type": "ifname"}
        if not device.is_switch:
            port = {"description": far.name, "name": far.mac, "type": "mac"}
        return {device.name: {"chassis": chassis, "port": port}}

    def _fdb(self):
        lines = [f"{mac} dev {p.name} vlan 10 master br_default\n" for mac, p in self.learned()]
        return "".join(lines) + f"{self.mac()} dev br_default master br_default permanent\n"

    def _transceivers(self):
        if self.release < (5, 11):
            return Failure("Error: 'transceiver' is not one of ['environment', 'firmware']\n")
        header = ("Transceiver", "Identifier", "Vendor name", "Vendor PN", "Vendor SN")
        cages = {port.name.rpartition("s")[0]: OPTICS[port.gbe] for port in self.ports}
        rows = [
            (cage, "OSFP", "NVIDIA", part, f"MT2538{self.serial(7, cage)}", "A2")
            for cage, (_, part) in cages.items()
        ]
        return table((*header, "Vendor revision"), rows)

    def _roce(self):
        rows = [("enable", "", "off")]
        if self.roce:
            rows = [("enable", "", "on"), ("mode", "lossless", "lossless")]
            rows += [("pfc", "", ""), ("  pfc-priority", "3", "")]
        return table(("", "operational", "applied"), rows)

    def _netq(self):
        if not self.netq:
            return Failure("dpkg-query: no packages found matching netq-agent\n")
        return dpkg_list({"netq-agent": f"{self.netq}-cl4u52~1769000000.4f1c2a9"})


def dpkg_list(packages):
    width = max(map(len, packages.values()))
    head = (
        "Desired=Unknown/Install/Remove/Purge/Hold\n"
        f"||/ {'Name':18} {'Version':{width}} Architecture Description\n"
        f"+++-{'=' * 18}-{'=' * width}-============-===========\n"
    )
    return head + "".join(
        f"ii  {name:18} {version:{width}} amd64        {name}\n"
        for name, version in packages.items()
    )


@dataclass(eq=False)
class Os10(Switch):
    version: str = "10.5.6.4"
    model: str = "S5232F-ON"

    platform = "os10"
    oui = "e8:b5:d0"

    @property
    def description(self):
        return (
            f"Dell SmartFabric OS10 Enterprise. OS Version: {self.version}. "
            f"System Type: {self.model}"
        )

    def free_port(self, gbe):
        return self.port(f"ethernet1/1/{len(self.ports) + 1}", gbe)

    def answers(self):
        return {
            "show version": self._version(),
            "show inventory": self._inventory(),
            "show system": f"Node Id              : 1\nMAC                  : {self.mac()}\n",
            "show interface status": self._status(),
            "show lldp neighbors detail": "".join(self._neighbour(p) for p in self.neighbours()),
            "show lldp neighbors": self._brief_neighbours(),
            "show mac address-table": self._macs(),
        }

    def _version(self):
        return (
            "Dell SmartFabric OS10 Enterprise\n"
            f"OS Version: {self.version}\nBuild Version: {self.version}.212\n"
            f"Build Time: 2024-08-12T04:10:55+0000\nSystem Type: {self.model}\n"
            "Architecture: x86_64\nUp Time: 27 weeks 2 days 06:41:17\n"
        )

    def _inventory(self):
        return (
            f"Product               : {self.model}\n"
            f"Description           : {self.model} 32x100GbE QSFP28, 2x10GbE SFP+\n"
            f"Software version      : {self.version}\n\n"
            "Unit Type                     Part Number  Rev  Piece Part ID             "
            f"Svc Tag  Exprs Svc Code\n{'-' * 97}\n"
            f"* 1  {self.model:25}0XMPL1       A04  TW-0XMPL1-DNT00-45K-{self.number:04}  "
            f"{self.serial()}  100 200 300 {self.number:02}\n"
        )

    def _status(self):
        rule = "-" * 98 + "\n"
        head = "Port            Description     Status   Speed    Duplex   Mode Vlan Tagged-Vlans\n"
        speeds = [f"{port.gbe}G" for port in self.ports] + [None] * (32 - len(self.ports))
        rows = [
            f"{f'Eth 1/1/{number}':32}{'up' if speed else 'down':9}{speed or '0':9}"
            "full     A    1    -\n"
            for number, speed in enumerate(speeds, 1)
        ]
        return rule + head + rule + "".join(rows) + rule

    def _neighbour(self, port):
        far, device = port.peer, port.peer.device
        kind, port_id = (
            ("Interface name (5)", far.name) if device.is_switch else ("Mac address (3)", far.mac)
        )
        return (
            f"Remote Chassis ID Subtype: Mac address (4)\nRemote Chassis ID: {device.mac()}\n"
            f"Remote Port Subtype: {kind}\nRemote Port ID: {port_id}\n"
            f"Remote Port Description: {far.name}\nLocal Port ID: {port.name}\n"
            f"Remote TTL: 120\nRemote System Name: {device.name}\n"
            f"Remote System Desc: {device.description}\n{'-' * 75}\n\n"
        )

    def _brief_neighbours(self):
        rows = [("Loc PortID", "Rem Host Name", "Rem Port Id", "Rem Chassis Id")]
        rows += [
            (p.name, p.peer.device.name, p.peer.mac, p.peer.device.mac()) for p in self.neighbours()
        ]
        head, *body = ["{:20}{:21}{:30}{}\n".format(*row) for row in rows]
        return head + "-" * 86 + "\n" + "".join(body)

    def _macs(self):
        rows = [f"1             {mac}   dynamic     {port.name}\n" for mac, port in self.learned()]
        return "VlanId        Mac Address         Type        Interface\n" + "".join(rows)
