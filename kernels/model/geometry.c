#include "kernels/model/elements.h"

#include "diag/probe/phase.h"
#include "kernels/random.h"

#include <math.h>

enum { WATER_ORBITALS = 8, WATER_SHELLS = 6, WATER_ELECTRONS = 8 };

BasisSize geometry_size(const Geometry *geometry) {
    BasisSize size = {.electrons = -geometry->charge};
    for (int a = 0; a < geometry->count; a++) {
        const Element *element = &elements[geometry->atoms[a].element];
        size.shells += element->shell_count;
        for (int s = 0; s < element->shell_count; s++) {
            size.orbitals += 2 * element->shells[s].expansion->l + 1;
            size.electrons += (int64_t)element->shells[s].electrons;
        }
    }
    return size;
}

BasisSize geometry_generated_size(int64_t n) {
    const int64_t waters = n / WATER_ORBITALS, fillers = n % WATER_ORBITALS;
    return (BasisSize){WATER_SHELLS * waters + fillers, n, WATER_ELECTRONS * waters + 2 * fillers};
}

/* A rigid molecule around the oxygen in atoms[0], turned at random. */
static void place_hydrogens(Atom atoms[3], int64_t stream) {
    const double bond = 0.9572 / BOHR_IN_ANGSTROM, half_angle = 104.52 / 2 * M_PI / 180;
    const double z = 2 * random_at(stream, 0), r = sqrt(1 - z * z);
    const double phi = 2 * M_PI * random_at(stream, 1), psi = 2 * M_PI * random_at(stream, 2);
    const double axis[3] = {r * cos(phi), r * sin(phi), z};
    const double across[3] = {cos(psi) * z * cos(phi) - sin(psi) * sin(phi),
                              cos(psi) * z * sin(phi) + sin(psi) * cos(phi), -cos(psi) * r};
    for (int h = 1; h <= 2; h++) {
        atoms[h].element = HYDROGEN;
        for (int d = 0; d < 3; d++)
            atoms[h].position[d] =
                atoms[0].position[d] +
                bond * (cos(half_angle) * axis[d] + (h == 1 ? 1 : -1) * sin(half_angle) * across[d]);
    }
}

Geometry geometry_generate(int n, int64_t seed) {
    /* Wide enough that no turn brings two molecules' atoms within 1.5 angstrom. */
    const double spacing = 3.45 / BOHR_IN_ANGSTROM;
    const int waters = n / WATER_ORBITALS, sites = waters + n % WATER_ORBITALS;
    int side = 1;
    while (side * side * side < sites)
        side++;
    Geometry geometry = {own_array(sites + 2 * waters, sizeof(Atom)), 0};
    for (int site = 0; site < sites; site++) {
        Atom *atom = &geometry.atoms[geometry.count++];
        const int x = site % side, y = site / side % side, z = site / side / side;
        *atom = (Atom){{spacing * x, spacing * y, spacing * z}, site < waters ? OXYGEN : FILLER};
        if (site < waters) {
            place_hydrogens(atom, (seed << 24) + site);
            geometry.count += 2;
        }
    }
    return geometry;
}
